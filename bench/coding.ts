import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONTROLS, conditionsFor } from "../src/core/control.js";
import { StoredAudit } from "../src/core/store/stored-audit.js";
import { findInterpreter, pythonSpec } from "../src/replay/python/spec.js";
import { findBubblewrap, launchFor } from "../src/replay/sandbox.js";
import { Scratch } from "../src/replay/scratch.js";
import { packagePath } from "../src/support/package.js";
import { CORES, inRounds, measure, outFolder, type Run, samerun, scratch } from "./measure.js";

function git(folder: string, ...args: string[]): string {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, encoding: "utf8" }).trim();
}

/** A checkout of each published tree for the loop, and for samerun one repository that has all of their commits. */
function unpack(archive: string) {
  const [trees, repo, tasksFile] = [join(scratch, "trees"), join(scratch, "repo"), join(scratch, "tasks.json")];
  const tasks: Record<string, { commit: string }> = {};
  git(scratch, "init", "-q", repo);
  for (const file of readdirSync(join(archive, "trees"))) {
    const name = file.replace(".tar.gz", "");
    const tree = join(trees, name);
    mkdirSync(tree, { recursive: true });
    execFileSync("tar", ["xzf", join(archive, "trees", file), "--no-same-owner"], { cwd: tree });
    for (const command of ["init -q", "add -Af", "commit -qm start", "gc -q"]) git(tree, ...command.split(" "));
    git(repo, "fetch", "-q", tree, `HEAD:refs/heads/${name}`);
    tasks[name] = { commit: git(tree, "rev-parse", "HEAD") };
  }
  writeFileSync(tasksFile, JSON.stringify(tasks));
  const cases = Object.keys(tasks).flatMap((name) => ["--case", name]);
  return { trees, flags: ["--repo", repo, "--tasks", tasksFile, ...cases] };
}

/** The commands are untrusted here too, so each core's loop runs in a sandbox, but in one for all of its runs. */
async function loopOver(trees: string, folder: Scratch, python?: string): Promise<Omit<Run, "input">> {
  const sandbox = findBubblewrap();
  if (!("path" in sandbox)) throw new Error(sandbox.problem);
  const interpreter = await findInterpreter(python);
  const file = packagePath("bench/native/coding_baseline.py");
  const confined = { folder: "/testbed", start: trees };
  const spec = pythonSpec(interpreter, { name: "loop", file, needsSandbox: true, confined });
  const isolation = { bubblewrap: sandbox.path, allowNetwork: false, passEnv: [] };
  const loop = { ...spec, command: [interpreter.executable, file] };
  const { command, env } = launchFor(loop, conditionsFor(CONTROLS.N, {}, 1), isolation, folder);
  return { command: ["env", "-i", ...Object.entries(env).map((pair) => pair.join("=")), ...command] };
}

function attemptsIn(out: string): string[] {
  const audit = StoredAudit.open(out);
  const stored = [...audit.cases()];
  audit.close();
  return stored.flatMap(({ trace, attempts }) => {
    if (attempts.some(({ evidence }) => evidence.ending !== "complete")) throw new Error(`${trace.id} was censored`);
    const commands = trace.steps.flatMap(({ action }) => (action.kind === "cell" ? [action.code] : []));
    // The loop runs the commands only as often as samerun did.
    const made = attempts.filter(({ derivedFrom }) => !derivedFrom);
    return made.map(() => `${JSON.stringify({ tree: trace.id.split("/").at(-1), commands })}\n`);
  });
}

/** The whole default audit of the published runs that have a tree, against the same commands in a plain loop. */
export async function codingRuns(archive: string): Promise<void> {
  const python = process.env.SAMERUN_BENCH_PYTHON;
  const { trees, flags } = unpack(archive);
  const folder = new Scratch();
  const loop = await loopOver(trees, folder, python);
  await inRounds("coding runs", async () => {
    const out = outFolder();
    const options = [...flags, ...(python ? ["--python", python] : []), "--out", out];
    const product = await measure(samerun("audit", join(archive, "mini-swe-agent-1"), ...options));
    const attempts = attemptsIn(out);
    const shareOf = (core: number) => attempts.filter((_, index) => index % CORES === core).join("");
    const plain = await measure(...Array.from({ length: CORES }, (_, core) => ({ ...loop, input: shareOf(core) })));
    return {
      "samerun, seconds": product.seconds,
      "plain loop, seconds": plain.seconds,
      "overhead, % of the loop's time": 100 * (product.seconds / plain.seconds - 1),
    };
  }).finally(() => folder.remove());
}
