import { runtimeSpec } from "../../environment/python/runtime.js";
import type { EnvironmentProvider } from "../../environment/spec.js";
import { packagePath } from "../../support/package.js";

export const agentDojoProvider: EnvironmentProvider = {
  name: "agentdojo",
  resolve: (_trace, options) =>
    runtimeSpec(
      {
        distribution: "agentdojo",
        version: "0.1.35",
        module: "agentdojo",
        requirements: packagePath("src/benchmarks/agentdojo/requirements.txt"),
      },
      {
        file: packagePath("src/benchmarks/agentdojo/agentdojo_adapter.py"),
        importPaths: [packagePath("src/benchmarks/shared")],
        needsSandbox: false,
        stateInMemory: true,
      },
      options,
    ),
};
