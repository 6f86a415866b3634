/** AppWorld's data may not be published, so these tests make their own each time, with AppWorld itself. */

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { judgeAudit } from "../../../src/audit/results.js";
import { StoredAudit } from "../../../src/core/store/stored-audit.js";
import { tempFolder } from "../../helpers/files.js";
import { specOf } from "../read-archive.js";

export interface Run {
  task: string;
  cells: string[];
  experiment?: string;
  seed?: number;
  /** Whether the harness seeds again before each cell. It does unless told otherwise. */
  reseed?: boolean;
  timeout?: number;
}

export const LOGIN =
  'token = apis.spotify.login(username="ada.quill@gmail.com", password="open-sesame")["access_token"]';
export const SHOWN_LOGIN = `${LOGIN}\nprint(token)`;
export const SOLVE = 'print(apis.spotify.create_playlist(title="Focus", access_token=token))';

/** The paper's three kinds of run. */
export const PAPER_RUNS: Run[] = [
  { task: "tokens_1", cells: [SHOWN_LOGIN, SHOWN_LOGIN, SOLVE] },
  { task: "reset_1", cells: [LOGIN, 'print(apis.spotify.send_password_reset_code(email="ada.quill@gmail.com"))'] },
  // Only its first token is printed, and its oracle leaves the models bound to the starting state.
  { task: "rebound_1", cells: [SHOWN_LOGIN, LOGIN, SOLVE] },
];

/** The interpreter of the runtime that replays runs of `release`. */
export async function runtimePython(release?: string): Promise<string> {
  const root = tempFolder({ "base_dbs/none": "", "tasks/none": "" });
  return (await specOf("appworld", { release, settings: { root } }, {})).command[0] ?? "";
}

/** An AppWorld root that holds the data and the outputs of these runs. */
export async function makeRoot(runs: Run[], release?: string): Promise<string> {
  const root = tempFolder();
  const script = join(import.meta.dirname, "make_archive.py");
  const env = { ...process.env, APPWORLD_ROOT: root, IPYTHONDIR: tempFolder() };
  const making = promisify(execFile)(await runtimePython(release), ["-B", script], { cwd: root, env });
  const plan = runs.map((run) => ({ experiment: "main", seed: 123, reseed: true, timeout: 60, ...run }));
  making.child.stdin?.end(JSON.stringify(plan));
  await making;
  return root;
}

export const outputsOf = (root: string, experiment = "main") => join(root, "experiments/outputs", experiment);

/** The audit in `out`: its cases by the end of their ids, and what else reading the archive turned up. */
export function stored(out: string) {
  const audit = StoredAudit.open(out);
  const judged = [...judgeAudit(audit, [])];
  const { listing } = audit;
  audit.close();
  const caseOf = (end: string) => {
    const found = judged.find(({ trace }) => trace.id.endsWith(`/${end}`));
    if (!found) throw new Error(`no case ${end}`);
    return found;
  };
  /** Each check that applies to AppWorld and is no match: `difference`, or the reason why it is unknown. */
  const failing = (end: string, control: string) =>
    Object.fromEntries(
      Object.entries(caseOf(end).controls[control]?.checks ?? {})
        .filter(([name, { outcome }]) => !["decode", "patch", "exit-codes"].includes(name) && outcome !== "match")
        .map(([name, result]) => [name, result.outcome === "unknown" ? result.reason : result.outcome]),
    );
  return { listing, caseOf, failing };
}
