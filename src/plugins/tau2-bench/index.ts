import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type EnvironmentProvider, InputError, type Plugin } from "../../plugin.js";
import { tau2BenchFormat } from "./reader.js";
import { taskOfBranch } from "./task.js";

/** Python files are not built, so they stay in src. */
const here = (name: string) => fileURLToPath(new URL(`../../../src/plugins/tau2-bench/${name}`, import.meta.url));

function needsCheckout(commit = ""): InputError {
  const isNamed = /^[0-9a-f]{7,40}$/.test(commit);
  return new InputError(
    [
      `tau2-bench runs from a checkout, and the archive names ${isNamed ? `commit ${commit}` : "no commit"}. Get one:`,
      "  git clone https://github.com/sierra-research/tau2-bench",
      ...(isNamed
        ? [`  git -C tau2-bench fetch origin ${commit}`, `  git -C tau2-bench checkout ${commit.slice(0, 12)}`]
        : []),
      'Then add --runtime tau2-bench. The package "tau2" on PyPI is something else.',
    ].join("\n"),
  );
}

const GRADED_WITH: Record<string, string> = {
  file: "tau2-bench runs are graded with the tasks in their file; --set tasks=checkout takes the checkout's.",
  checkout: "tau2-bench runs are graded with the checkout's tasks, not with those in their file.",
};

/** tau2-bench's text domains, imported from the user's own checkout. */
const provider: EnvironmentProvider = {
  name: "tau2-bench",
  runtimeSettings: ["tasks"],
  archivedSettings: ["tasks"],
  versionSettings: { tasks: Object.keys(GRADED_WITH) },
  resolve({ release, settings: { tasks = "file" } }, { runtime }) {
    if (runtime === undefined) throw needsCheckout(release);
    if (!Object.hasOwn(GRADED_WITH, String(tasks))) {
      throw new InputError(`the setting tasks is "${tasks}". Use --set tasks=file or --set tasks=checkout.`);
    }
    return {
      file: here("tau2_adapter.py"),
      package: { module: "tau2", requirements: here("requirements.txt"), oldestMinor: 10 },
      importPaths: [here("../shared")],
      readable: [resolve(runtime, "data")],
      needsSandbox: false,
      stateInMemory: true,
    };
  },
  taskOfBranch,
  hints: ({ settings: { tasks = "file" } }) =>
    Object.entries(GRADED_WITH).flatMap(([value, remark]) => (value === tasks ? [remark] : [])),
};

export const tau2Bench: Plugin = {
  name: "tau2-bench",
  apiVersion: 1,
  formats: [tau2BenchFormat],
  environments: [provider],
};
