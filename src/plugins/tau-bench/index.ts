import { fileURLToPath } from "node:url";
import { type EnvironmentProvider, InputError, type Plugin } from "../../plugin.js";
import { taskOfBranch, tauBenchFormat } from "./reader.js";

/** Python files are not built, so they stay in src. */
const here = (name: string) => fileURLToPath(new URL(`../../../src/plugins/tau-bench/${name}`, import.meta.url));

/** tau-bench's airline and retail domains, imported from the user's own checkout. */
const provider: EnvironmentProvider = {
  name: "tau-bench",
  resolve(_trace, { runtime }) {
    if (runtime === undefined) {
      throw new InputError(
        "tau-bench is not published as a package. Name your checkout of sierra-research/tau-bench with --runtime DIR.",
      );
    }
    return {
      file: here("tau_adapter.py"),
      package: { module: "tau_bench", requirements: here("requirements.txt") },
      importPaths: [here("../shared")],
      needsSandbox: false,
      stateInMemory: true,
    };
  },
  taskOfBranch,
};

export const tauBench: Plugin = {
  name: "tau-bench",
  apiVersion: 1,
  formats: [tauBenchFormat],
  environments: [provider],
};
