import type { EnvironmentProvider } from "../../core/environment/spec.js";
import { runtimeSpec } from "../../replay/python/runtime.js";
import { packagePath } from "../../support/package.js";

/** The last release that has the v3 data, and the pinned one for v4. */
const V3_RELEASE = "2025.8.6.2";
const V4_RELEASE = "2025.12.17";

export const bfclProvider: EnvironmentProvider = {
  name: "bfcl",
  resolve: ({ release }, options) =>
    runtimeSpec(
      {
        distribution: "bfcl-eval",
        version: release === "v3" ? V3_RELEASE : V4_RELEASE,
        module: "bfcl_eval",
        requirements: packagePath("src/plugins/bfcl/requirements.txt"),
        checkoutFolders: ["berkeley-function-call-leaderboard"],
      },
      {
        file: packagePath("src/plugins/bfcl/bfcl_adapter.py"),
        importPaths: [packagePath("src/plugins/shared")],
        // Its cells are vetted: only backend methods run.
        needsSandbox: false,
        // Steps pollute state that the checker's own instances would share, such as a default argument.
        separateOracle: true,
      },
      options,
    ),
};
