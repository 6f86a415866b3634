import type { EnvironmentOptions, EnvironmentProvider, EnvironmentSpec } from "../core/environment/spec.js";
import type { Trace } from "../core/trace/trace.js";
import { mcpProvider } from "../replay/mcp/provider.js";
import { resolveUserEnvironment } from "../replay/user/resolve.js";
import { InputError } from "../support/errors.js";
import { PROVIDERS } from "./registry.js";

type Wanting = Pick<Trace, "environment" | "release" | "settings">;

const userProvider: EnvironmentProvider = { name: "--env", resolve: (_, options) => resolveUserEnvironment(options) };

/** Finds the environment of each trace. Each is resolved, and installed if need be, once. */
export class Environments {
  private readonly specs = new Map<string, Promise<EnvironmentSpec>>();

  constructor(readonly options: EnvironmentOptions = {}) {}

  /** The user's own environment stands in for any other. An archive can only choose among those that we ship. */
  providerFor({ environment }: Pick<Trace, "environment">): EnvironmentProvider | undefined {
    if (this.options.env !== undefined) return userProvider;
    if (this.options.mcp !== undefined) return mcpProvider;
    return PROVIDERS.find(({ name }) => name === environment);
  }

  /** Rejects with an InputError that gives the remedy. */
  specFor(trace: Wanting): Promise<EnvironmentSpec> {
    const provider = this.providerFor(trace);
    if (!provider) {
      const problem = trace.environment ? `name "${trace.environment}", which we do not ship` : "name no environment";
      return Promise.reject(
        new InputError(`these runs ${problem}. Give their tools with --env FILE or --mcp COMMAND.`),
      );
    }
    const settings = (provider.runtimeSettings ?? []).map((key) => trace.settings[key]);
    const key = JSON.stringify([provider.name, provider === userProvider ? null : trace.release, settings]);
    const spec = this.specs.get(key) ?? provider.resolve(trace, this.options);
    this.specs.set(key, spec);
    return spec;
  }
}
