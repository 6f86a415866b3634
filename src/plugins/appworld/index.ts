import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import {
  type EnvironmentProvider,
  InputError,
  type Plugin,
  type PythonPackage,
  type Settings,
  type Trace,
} from "../../plugin.js";
import { hintsFor, seedEvidence } from "./hints.js";
import { appWorldFormat, DEFAULT_CELL_TIMEOUT } from "./reader.js";

const LATEST = "0.1.3.post1";
const FIRST = "0.1.0";
/** Releases whose runs one of those two replays by default. */
const PINNED_FOR = /^0\.1\.[0-3](\.post\d+)?$/;

/** Seconds by which our watchdog outlasts AppWorld's own timeout, which is followed by saving the databases. */
const WATCHDOG_MARGIN = 30;

/** What `appworld install` runs, without the command line, which newer releases of click break in older AppWorlds. */
const INSTALL = `import compileall, os
os.environ["APPWORLD_CACHE"] = "cache"
import appworld.install
appworld.install.install_package()
compileall.compile_dir(os.path.dirname(appworld.__file__), quiet=1)`;

/** Python files are not built, so they stay in src. */
const here = (name: string) => fileURLToPath(new URL(`../../../src/plugins/appworld/${name}`, import.meta.url));

const examination = z.object({
  tables: z.record(z.string(), z.object({ form: z.literal("rows"), json: z.string() })),
  problems: z.array(z.string()),
  seed: z.int().nullable(),
  version: z.string(),
});

function pinnedPackage(release: string | undefined, runtime: string | undefined): PythonPackage {
  const version = (runtime?.split("==").at(-1)?.trim() ?? release) === FIRST ? FIRST : LATEST;
  const unpinned =
    `this run was made by AppWorld ${release}, and samerun pins only ${FIRST} and ${LATEST}. ` +
    `Name the virtualenv that made it with --python, or try --runtime appworld==${LATEST}.`;
  return {
    distribution: "appworld",
    module: "appworld",
    version,
    requirements: here(`requirements-${version}.txt`),
    resolveOtherReleases: true,
    afterInstall: ["-c", INSTALL],
    oldestMinor: 11,
    refusal: release === undefined || PINNED_FOR.test(release) ? undefined : unpinned,
  };
}

/** Takes AppWorld's root or the `data` folder in it. It is never guessed from the archive, since it holds code. */
function dataFolder({ root = process.env.APPWORLD_ROOT }: Partial<Settings>): string {
  const remedy = 'Name the folder in which you ran "appworld download data" with --set root=DIR.';
  if (root === undefined) throw new InputError(`AppWorld's runs need its data folder. ${remedy}`);
  const found = [join(String(root), "data"), String(root)].find((folder) =>
    ["base_dbs", "tasks"].every((name) => existsSync(join(folder, name))),
  );
  if (found) return realpathSync(found);
  const exists = statSync(String(root), { throwIfNoEntry: false });
  throw new InputError(
    `root=${root}: ${exists ? "it has no data/base_dbs and data/tasks" : "no such folder"}. ${remedy}`,
  );
}

function cellTimeout({ timeout_seconds: seconds = DEFAULT_CELL_TIMEOUT }: Partial<Settings>): number {
  if (typeof seconds === "number" && Number.isInteger(seconds) && seconds > 0 && seconds <= 3600) return seconds;
  throw new InputError(`timeout_seconds=${seconds}: give a whole number of seconds, from 1 to 3600.`);
}

/** Adds the rows that the archived streams leave, and notes another release, or a seed that the tokens fit. */
async function completeTrace(trace: Trace, invoke: (name: string, json: string) => Promise<string>): Promise<Trace> {
  const { archived, release, assumptions = [] } = trace;
  // A trace that was exported from an audit has been completed already.
  if (archived.states) return trace;
  const request = JSON.stringify({ streams: archived.deltas ?? {}, tokens: seedEvidence(trace) });
  const { tables, problems, seed, version } = examination.parse(JSON.parse(await invoke("examine-archive", request)));
  const gap = [archived.absent?.state, ...problems].filter(Boolean).join("; ") || undefined;
  const states = [{ after: trace.steps.length, tables, whole: gap === undefined }];
  const otherRelease = { text: `made by AppWorld ${release ?? "of an unrecorded release"}; replayed on ${version}` };
  return {
    ...trace,
    assumptions: release === version ? assumptions : [...assumptions, otherRelease],
    archived: { ...archived, states, absent: { ...archived.absent, state: gap } },
    annotations: seed === null ? trace.annotations : JSON.stringify({ fittedSeed: seed }),
  };
}

/** AppWorld's own runtime and apps, on the user's data folder. */
export const appWorldProvider: EnvironmentProvider = {
  name: "appworld",
  runtimeSettings: ["root", "timeout_seconds"],

  resolve({ release, settings }, { runtime }) {
    const data = dataFolder(settings);
    const stepTimeout = cellTimeout(settings) + WATCHDOG_MARGIN;
    return {
      file: here("appworld_adapter.py"),
      package: pinnedPackage(release, runtime),
      readable: [data],
      variables: { SAMERUN_APPWORLD_DATA: data },
      needsSandbox: true,
      limits: { stepTimeout, attemptTimeout: 600 },
    };
  },

  completeTrace,
  hints: hintsFor,
};

export const appWorld: Plugin = {
  name: "appworld",
  apiVersion: 1,
  formats: [appWorldFormat],
  environments: [appWorldProvider],
};
