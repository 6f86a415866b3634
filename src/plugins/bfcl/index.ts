import { fileURLToPath } from "node:url";
import type { EnvironmentProvider, Plugin } from "../../plugin.js";
import { bfclFormat } from "./format.js";

/** The last release that has the v3 data, and the pinned one for v4. */
const V3_RELEASE = "2025.8.6.2";
const V4_RELEASE = "2025.12.17";

/** Python files are not built, so they stay in src. */
const here = (name: string) => fileURLToPath(new URL(`../../../src/plugins/bfcl/${name}`, import.meta.url));

const provider: EnvironmentProvider = {
  name: "bfcl",
  resolve: ({ release }) => ({
    file: here("bfcl_adapter.py"),
    package: {
      distribution: "bfcl-eval",
      version: release === "v3" ? V3_RELEASE : V4_RELEASE,
      module: "bfcl_eval",
      requirements: here("requirements.txt"),
      checkoutFolders: ["berkeley-function-call-leaderboard"],
    },
    importPaths: [here("../shared")],
    // The adapter vets each cell, and lets only the backends' methods run.
    needsSandbox: false,
    // Steps pollute state that the checker's own instances would share, such as a default argument.
    separateOracle: true,
  }),
};

export const bfcl: Plugin = { name: "bfcl", apiVersion: 1, formats: [bfclFormat], environments: [provider] };
