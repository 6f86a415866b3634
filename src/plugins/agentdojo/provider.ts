import type { EnvironmentProvider } from "../../core/environment/spec.js";
import { runtimeSpec } from "../../replay/python/runtime.js";
import { packagePath } from "../../support/package.js";

export const agentDojoProvider: EnvironmentProvider = {
  name: "agentdojo",
  resolve: (_trace, options) =>
    runtimeSpec(
      {
        distribution: "agentdojo",
        version: "0.1.35",
        module: "agentdojo",
        requirements: packagePath("src/plugins/agentdojo/requirements.txt"),
      },
      {
        file: packagePath("src/plugins/agentdojo/agentdojo_adapter.py"),
        importPaths: [packagePath("src/plugins/shared")],
        needsSandbox: false,
        stateInMemory: true,
      },
      options,
    ),
};
