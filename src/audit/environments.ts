import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Censored } from "../core/environment/session.js";
import type {
  EnvironmentModule,
  EnvironmentOptions,
  EnvironmentProvider,
  EnvironmentSpec,
  HostProvider,
  ProviderOptions,
} from "../core/environment/spec.js";
import { type Har, readHar } from "../core/http/har.js";
import type { Trace } from "../core/trace/trace.js";
import { javascriptSpec } from "../replay/javascript/spec.js";
import { mcpProvider } from "../replay/mcp/provider.js";
import { runtimeSpec } from "../replay/python/runtime.js";
import { canConfineAt } from "../replay/sandbox.js";
import { resolveUserEnvironment } from "../replay/user/resolve.js";
import { resolveUserTools } from "../replay/user/tools.js";
import { InputError, messageOf } from "../support/errors.js";
import { packagePath } from "../support/package.js";
import { isInside } from "../support/paths.js";
import { answeredFrom } from "./http.js";
import { isInputError, pluginsOf } from "./plugins.js";

type Wanting = Pick<Trace, "environment" | "release" | "settings">;

const userProvider: HostProvider = { name: "--env", resolve: (_, options) => resolveUserEnvironment(options) };

const toolsProvider: HostProvider = {
  name: "--tools",
  resolve(_, options) {
    const [adapters] = pluginsOf().flatMap(({ toolAdapters }) => toolAdapters ?? []);
    if (!adapters) throw new Error("no plug-in runs --tools");
    return resolveUserTools(options, adapters);
  },
};

function refuseMixedOptions({ tools, context, env, mcp, mcpUrl }: EnvironmentOptions): void {
  if (mcp === undefined && mcpUrl !== undefined) {
    throw new InputError("--mcp-url needs --mcp COMMAND. For a server that already runs, write --mcp URL.");
  }
  if (tools === undefined && context !== undefined) throw new InputError("--context needs --tools FILE:NAME.");
  if (tools !== undefined && (env ?? mcp) !== undefined) {
    throw new InputError(`--tools stands in place of ${env === undefined ? "--mcp" : "--env"}. Give one of the two.`);
  }
}

async function specOf(module: EnvironmentModule, options: EnvironmentOptions): Promise<EnvironmentSpec> {
  const { file, package: wanted, reuseThread, needsSandbox = true, ...declared } = module;
  const adapter = { ...declared, needsSandbox, file: String(file) };
  if (wanted) return runtimeSpec(wanted, adapter, options);
  // The sandbox always shows samerun's own files. Any other module needs its project shown, as one from --env does.
  if (isInside(adapter.file, packagePath("dist"))) return javascriptSpec(adapter.file, { ...adapter, reuseThread });
  const project = await resolveUserEnvironment({ ...options, env: adapter.file });
  const importPaths = declared.importPaths ?? [];
  return {
    ...project,
    ...declared,
    needsSandbox,
    ...(reuseThread && { command: javascriptSpec(project.file, { reuseThread }).command }),
    importPaths: [...importPaths, ...(project.importPaths ?? [])],
    readable: [...project.readable, ...importPaths, ...(declared.readable ?? [])],
    variables: { ...project.variables, ...declared.variables },
  };
}

function providerOptions({ runtime, repo, commit, shellTool, testCommand }: ProviderOptions): ProviderOptions {
  return { runtime, repo, commit, shellTool, testCommand };
}

/** The folder may come from an archive, which must not choose what the sandbox hides. */
function withUsableFolder(spec: EnvironmentSpec): EnvironmentSpec {
  if (!spec.confined || canConfineAt(spec.confined.folder, spec)) return spec;
  const problem = `the run worked in ${spec.confined.folder}, which the sandbox needs for itself`;
  throw new InputError(`${problem}. Name another folder with --set cwd=PATH.`);
}

/** Starts what a plug-in's provider asks for, and turns whatever it throws into a message that names it. */
function hosted(provider: EnvironmentProvider): HostProvider {
  const { name, runtimeSettings, archivedSettings, versionSettings, completeTrace, taskOfBranch, hints } = provider;
  const fail = (method: string, error: unknown): never => {
    if (isInputError(error)) throw new InputError(error.message);
    throw new InputError(`the plug-in's environment "${name}" failed in ${method}: ${messageOf(error)}`);
  };
  const moduleFor = async ({ release, settings }: Wanting, options: EnvironmentOptions) => {
    const module = await provider.resolve({ release, settings }, providerOptions(options));
    const file = module?.file instanceof URL ? fileURLToPath(module.file) : module?.file;
    if (!existsSync(file)) throw new Error(`it must give { file }, and there is no file ${file}`);
    return { ...module, file };
  };
  return {
    name,
    runtimeSettings,
    archivedSettings,
    versionSettings,
    resolve: async (trace, options) =>
      withUsableFolder(await specOf(await moduleFor(trace, options).catch((error) => fail("resolve", error)), options)),
    adopt: async (trace, options) => {
      try {
        return (await provider.adopt?.(trace, providerOptions(options))) ?? trace;
      } catch (error) {
        return fail("adopt", error);
      }
    },
    completeTrace:
      completeTrace &&
      (async (trace, invoke) => {
        try {
          return await completeTrace.call(provider, trace, invoke);
        } catch (error) {
          return fail("completeTrace", error instanceof Censored ? new InputError(error.message) : error);
        }
      }),
    taskOfBranch:
      taskOfBranch &&
      ((branch) => {
        try {
          return taskOfBranch.call(provider, branch);
        } catch (error) {
          return fail("taskOfBranch", error);
        }
      }),
    hints(trace) {
      try {
        return hints?.call(provider, trace) ?? [];
      } catch (error) {
        return fail("hints", error);
      }
    },
  };
}

/** Finds the environment of each trace. Each is resolved, and installed if need be, once. */
export class Environments {
  private readonly specs = new Map<string, Promise<EnvironmentSpec>>();
  /** Those that a trace may name. */
  readonly providers: HostProvider[];

  private harFile?: Promise<Har>;

  /** With `recordsHttp`, the environments' HTTP requests go to the real servers. */
  constructor(
    readonly options: EnvironmentOptions = {},
    private readonly recordsHttp = false,
  ) {
    refuseMixedOptions(options);
    const ofPlugins = pluginsOf(options.plugins).flatMap(({ environments = [] }) => environments);
    this.providers = [...ofPlugins.map(hosted), mcpProvider];
  }

  /** The user's own environment stands in for any other. An archive can only choose among those of the plug-ins. */
  providerFor({ environment }: Pick<Trace, "environment">): HostProvider | undefined {
    if (this.options.env !== undefined) return userProvider;
    if (this.options.tools !== undefined) return toolsProvider;
    if (this.options.mcp !== undefined) return mcpProvider;
    return this.providers.find(({ name }) => name === environment);
  }

  /** The trace as the first provider that takes it gives it back. */
  async adopted(trace: Trace): Promise<Trace> {
    const { env, tools, mcp } = this.options;
    for (const provider of (env ?? tools ?? mcp) === undefined ? this.providers : []) {
      const adopted = (await provider.adopt?.(trace, this.options)) ?? trace;
      if (adopted !== trace) return adopted;
    }
    return trace;
  }

  /** Rejects with an InputError that gives the remedy. */
  specFor(trace: Wanting): Promise<EnvironmentSpec> {
    const provider = this.providerFor(trace);
    if (!provider) {
      const problem = trace.environment
        ? `name the environment "${trace.environment}", which is none of ${this.providers.map(({ name }) => name).join(", ")}`
        : "name no environment";
      return Promise.reject(
        new InputError(
          `these runs ${problem}. Give their tools with --tools FILE:NAME, --env FILE or --mcp COMMAND, or their plug-in with --plugin.`,
        ),
      );
    }
    const given = (provider.runtimeSettings ?? []).filter((key) => Object.hasOwn(trace.settings, key));
    const settings = Object.fromEntries(given.map((key) => [key, trace.settings[key]])) as Trace["settings"];
    const key = JSON.stringify([
      provider.name,
      [userProvider, toolsProvider].includes(provider) ? null : trace.release,
      settings,
    ]);
    const spec =
      this.specs.get(key) ??
      provider.resolve({ release: trace.release, settings }, this.options).then((found) => this.withHttp(found));
    this.specs.set(key, spec);
    return spec;
  }

  /** The file that answers HTTP requests, if there is one. Rejects with an InputError. */
  har(): Promise<Har> | undefined {
    if (this.options.http !== undefined && !this.recordsHttp) this.harFile ??= readHar(this.options.http);
    return this.harFile;
  }

  private async withHttp(spec: EnvironmentSpec): Promise<EnvironmentSpec> {
    const har = await this.har();
    if (har) return answeredFrom(spec, har);
    return this.recordsHttp ? { ...spec, http: { record: true } } : spec;
  }
}
