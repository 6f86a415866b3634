import type { EnvironmentProvider } from "../../core/environment/spec.js";
import { runtimeSpec } from "../../replay/python/runtime.js";
import { InputError } from "../../support/errors.js";
import { packagePath } from "../../support/package.js";

const here = (name: string) => packagePath("src/plugins/tau-bench", name);

/** tau-bench's airline and retail domains, imported from the user's own checkout. */
export const tauBenchProvider: EnvironmentProvider = {
  name: "tau-bench",

  async resolve(_trace, options) {
    if (options.runtime === undefined) {
      throw new InputError(
        "tau-bench is not published as a package. Name your checkout of sierra-research/tau-bench with --runtime DIR.",
      );
    }
    return runtimeSpec(
      { module: "tau_bench", requirements: here("requirements.txt") },
      {
        file: here("tau_adapter.py"),
        importPaths: [packagePath("src/plugins/shared")],
        needsSandbox: false,
        stateInMemory: true,
      },
      options,
    );
  },
};
