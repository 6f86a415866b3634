import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { EnvironmentProvider, Plugin } from "../../plugin.js";
import { taskOfBranch } from "./conversation.js";
import { bfclFormat } from "./format.js";

/** The last release that has the v3 data, and the pinned one for v4. */
const V3_RELEASE = "2025.8.6.2";
const V4_RELEASE = "2025.12.17";

/** Python files are not built, so they stay in src. */
const here = (name: string) => fileURLToPath(new URL(`../../../src/plugins/bfcl/${name}`, import.meta.url));

const PROJECT_FOLDER = "berkeley-function-call-leaderboard";

/** Until June 2025 the package was named `bfcl`, and its data lay beside it. */
function olderProject(checkout: string | undefined): string | undefined {
  const folders = checkout === undefined ? [] : [resolve(checkout), resolve(checkout, PROJECT_FOLDER)];
  const holds = (folder: string, module: string) => existsSync(join(folder, module, "__init__.py"));
  return folders.find((folder) => holds(folder, "bfcl") && !holds(folder, "bfcl_eval"));
}

const provider: EnvironmentProvider = {
  name: "bfcl",
  resolve({ release }, { runtime }) {
    const older = olderProject(runtime);
    const module = older ? "bfcl" : "bfcl_eval";
    return {
      file: here("bfcl_adapter.py"),
      package: {
        distribution: "bfcl-eval",
        version: release === "v3" ? V3_RELEASE : V4_RELEASE,
        module,
        requirements: here("requirements.txt"),
        checkoutFolders: [PROJECT_FOLDER],
      },
      importPaths: [here("../shared")],
      ...(older && { readable: [join(older, "data")] }),
      // The adapter vets each cell, and lets only the backends' methods run.
      needsSandbox: false,
      // Steps pollute state that the checker's own instances would share, such as a default argument.
      separateOracle: true,
    };
  },
  taskOfBranch,
};

export const bfcl: Plugin = { name: "bfcl", apiVersion: 1, formats: [bfclFormat], environments: [provider] };
