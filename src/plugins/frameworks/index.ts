import type { Plugin } from "../../plugin.js";

/** Runs what `--tools` names: through the user's own installed framework, or as plain functions. */
export const frameworks: Plugin = {
  name: "frameworks",
  apiVersion: 1,
  toolAdapters: {
    // Python files are not built, so they stay in src.
    python: new URL("../../../src/plugins/frameworks/samerun_tools/environment.py", import.meta.url),
    javascript: new URL("javascript/environment.js", import.meta.url),
  },
};
