import { fileURLToPath } from "node:url";
import type { EnvironmentProvider, Plugin } from "../../plugin.js";
import { agentDojoFormat, taskOfBranch } from "./format.js";

/** Python files are not built, so they stay in src. */
const here = (name: string) => fileURLToPath(new URL(`../../../src/plugins/agentdojo/${name}`, import.meta.url));

const provider: EnvironmentProvider = {
  name: "agentdojo",
  resolve: () => ({
    file: here("agentdojo_adapter.py"),
    package: {
      distribution: "agentdojo",
      version: "0.1.35",
      module: "agentdojo",
      requirements: here("requirements.txt"),
    },
    importPaths: [here("../shared")],
    needsSandbox: false,
    stateInMemory: true,
    gradingSettings: ["benchmark_version"],
  }),
  taskOfBranch,
};

export const agentDojo: Plugin = {
  name: "agentdojo",
  apiVersion: 1,
  formats: [agentDojoFormat],
  environments: [provider],
};
