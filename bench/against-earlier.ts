/** Whole commands by this code and by an earlier commit, which must give the same answers. */
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AuditResult } from "../src/index.js";
import { packagePath } from "../src/support/package.js";
import { inRounds, measure, outFolder, scratch } from "./measure.js";

const EARLIER = "df3dd6b";
const SQLITE = "node_modules/better-sqlite3";
const SHORT_RUNS = 200;

let built: string | undefined;

/** Built from the project's history, with its own dependencies. Only SQLite is ours, which saves compiling it. */
function earlierPackage(): string {
  if (built) return built;
  const folder = join(scratch, EARLIER);
  mkdirSync(folder);
  const tree = execFileSync("git", ["archive", EARLIER], { cwd: packagePath(), maxBuffer: 2 ** 30 });
  execFileSync("tar", ["x"], { cwd: folder, input: tree });
  execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--prefer-offline"], { cwd: folder });
  cpSync(packagePath(SQLITE), join(folder, SQLITE), { recursive: true });
  execFileSync("npm", ["run", "build"], { cwd: folder });
  built = folder;
  return folder;
}

const commandOf = (folder: string, ...args: string[]) => [process.execPath, join(folder, "dist/cli/main.js"), ...args];

async function auditWith(folder: string, args: string[]) {
  const out = outFolder();
  const flags = ["--control", "N,C", "--repeat", "2", "--out", out];
  const { seconds } = await measure({ command: commandOf(folder, "audit", ...args, ...flags) });
  const [program = "", ...report] = commandOf(folder, "report", out, "--format", "json");
  const { cases } = JSON.parse(execFileSync(program, report, { encoding: "utf8", maxBuffer: 2 ** 30 })) as AuditResult;
  return { seconds, cases, out };
}

type Audited = Awaited<ReturnType<typeof auditWith>>;

function blamesAssumption(out: string, id: string): boolean {
  const [program = "", ...show] = commandOf(packagePath(), "show", out, id);
  return /was\s+assumed/.test(execFileSync(program, show, { encoding: "utf8" }));
}

/**
 * Every answer that the earlier code gave must stand, with one exception: a verdict that differed may be unknown now,
 * since an assumed setting can explain it. Gives the number of such runs. Checks and contracts added since are left out.
 */
function checkAnswers({ cases: earlier }: Audited, { cases: present, out }: Audited): number {
  const corrected = new Set<string>();
  if (earlier.length !== present.length)
    throw new Error(`${EARLIER} has ${earlier.length} runs, not ${present.length}`);
  const byId = new Map(present.map((each) => [each.id, each]));
  for (const { id, controls } of earlier) {
    for (const [control, { checks, contracts, faithfulSteps }] of Object.entries(controls)) {
      const now = byId.get(id)?.controls[control];
      const then = { ...now, checks: { ...now?.checks, ...checks }, contracts: { ...now?.contracts, ...contracts } };
      if (isDeepStrictEqual({ ...then, faithfulSteps }, now)) continue;
      const isCorrected =
        checks.verdict === "difference" &&
        faithfulSteps === now?.faithfulSteps &&
        isDeepStrictEqual({ ...then.checks, verdict: "unknown" }, now?.checks) &&
        Object.entries(contracts).every(([name, outcome]) =>
          [outcome, outcome === "difference" && "unknown"].includes(now?.contracts[name] ?? ""),
        ) &&
        blamesAssumption(out, id);
      if (!isCorrected) throw new Error(`${id} has other answers under ${control} than at ${EARLIER}`);
      corrected.add(id);
    }
  }
  return corrected.size;
}

/** `args` are the archive and its environment. */
export async function againstEarlier(title: string, args: string[], rounds?: number): Promise<void> {
  const folders = [earlierPackage(), packagePath()] as const;
  // This installs a missing runtime, and brings the files into memory.
  for (const folder of folders) await auditWith(folder, [...args, "--sample", "1"]);
  const round = async () => {
    const [before, now] = [await auditWith(folders[0], args), await auditWith(folders[1], args)];
    const corrected = checkAnswers(before, now);
    return {
      [`${EARLIER}, seconds`]: before.seconds,
      "now, seconds": now.seconds,
      "times as fast, with the same answers": before.seconds / now.seconds,
      ...(corrected > 0 && { "but for differing verdicts that are unknown now": corrected }),
    };
  };
  await inRounds(`${title}, against ${EARLIER}`, round, rounds);
}

/** The audit installs its own runtime first, so what is measured is only what the search adds. */
async function searchWith(folder: string, archive: string) {
  const [out, cache] = [outFolder(), mkdtempSync(join(scratch, "cache-"))];
  const env = {
    SAMERUN_CACHE: join(cache, "samerun"),
    UV_CACHE_DIR: join(cache, "uv"),
    PIP_CACHE_DIR: join(cache, "pip"),
  };
  const mib = () => Number.parseInt(execFileSync("du", ["-sm", cache], { encoding: "utf8" }), 10);
  await measure({ command: commandOf(folder, "audit", archive, "--control", "N", "--out", out), env });
  const before = mib();
  const { seconds } = await measure({ command: commandOf(folder, "explain", out, "--versions"), env });
  return { seconds, mib: mib() - before };
}

export function versionsAgainstEarlier(archive: string): Promise<void> {
  const round = async () => {
    const [before, now] = [await searchWith(earlierPackage(), archive), await searchWith(packagePath(), archive)];
    return {
      [`${EARLIER}, seconds`]: before.seconds,
      [`${EARLIER}, MiB of disk`]: before.mib,
      "share of that time": now.seconds / before.seconds,
      "share of that disk": now.mib / before.mib,
    };
  };
  return inRounds(`explain --versions from an empty cache, against ${EARLIER}`, round, 1);
}

/** The arguments for 200 runs of a user's tools, which repeat the log that lies beside those. */
export function shortRuns(tools: string): string[] {
  const folder = mkdtempSync(join(scratch, "tools-"));
  const [archive, env] = [join(folder, "runs.jsonl"), join(folder, basename(tools))];
  const logged = readFileSync(tools.replace(/\.\w+$/, ".jsonl"), "utf8")
    .trim()
    .split("\n");
  const runs = Array.from({ length: SHORT_RUNS }, (_, at) => {
    return JSON.stringify({ ...JSON.parse(logged[at % logged.length] ?? ""), id: `run-${at}` });
  });
  writeFileSync(archive, runs.join("\n"));
  copyFileSync(tools, env);
  return [archive, "--env", env];
}
