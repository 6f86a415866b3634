import { dirname } from "node:path";
import { Environments } from "../src/audit/environments.js";
import { StoredAudit } from "../src/core/store/stored-audit.js";
import { packagePath } from "../src/support/package.js";
import { CORES, inRounds, measure, outFolder, ROUNDS, type Run, samerun } from "./measure.js";

/** Two controls by two repetitions. The scripts make all four, since they cannot tell when C would only repeat N. */
const ATTEMPTS_PER_CASE = 4;

/** The audit's cases as the baselines read them. They evaluate calls unvetted, so only those that we ran to the end. */
async function baselineFor(out: string, script: string) {
  const audit = StoredAudit.open(out);
  const stored = [...audit.cases()];
  audit.close();
  const [first] = stored;
  if (!first || stored.some(({ attempts }) => attempts.some(({ evidence }) => evidence.ending !== "complete"))) {
    throw new Error("the benchmark needs an archive whose attempts all complete");
  }
  const lines = stored.map(({ trace, attempts }) => {
    const snapshots = attempts[0]?.evidence.snapshots.map(({ after }) => after);
    const rest = { settings: trace.settings, actions: trace.steps.map(({ action }) => action), snapshots };
    return `{"task":${trace.task},${JSON.stringify(rest).slice(1)}\n`;
  });
  const { command, file, importPaths = [] } = await new Environments().specFor(first.trace);
  const env = { PYTHONPATH: [dirname(file), ...importPaths, dirname(command.at(-1) ?? "")].join(":") };
  const run = (input: string[]): Run => ({
    command: [command[0] ?? "", packagePath("bench/native", script)],
    input: input.join(""),
    env,
  });
  return { lines, run };
}

const everyNth = <Item>(items: Item[], step: number, offset: number) =>
  items.filter((_, index) => index % step === offset);

/** The whole default audit, against a native script started afresh for each case, and looping in one process a core. */
export async function againstNative(title: string, archive: string, script: string): Promise<void> {
  await measure(samerun("audit", archive, "--sample", "2", "--out", outFolder()));
  await inRounds(title, async (round) => {
    const out = outFolder();
    const product = await measure(samerun("audit", archive, "--out", out));
    const { lines, run } = await baselineFor(out, script);
    const attempts = Array.from({ length: ATTEMPTS_PER_CASE }, () => lines).flat();
    const loop = await measure(...Array.from({ length: CORES }, (_, core) => run(everyNth(attempts, CORES, core))));
    // The slowest rival shares the cases out among the rounds.
    const share = everyNth(lines, Math.max(ROUNDS, 3), round);
    const fresh = await measure(...share.map((line) => run([line])));
    const ours = (1000 * product.seconds) / attempts.length;
    const looping = (1000 * loop.seconds) / attempts.length;
    const afresh = (1000 * fresh.seconds) / share.length;
    return {
      "samerun, ms an attempt": ours,
      "(a) fresh script, ms an attempt": afresh,
      "(b) looping script, ms an attempt": looping,
      "times faster than (a)": afresh / ours,
      "times faster than (b)": looping / ours,
      "samerun, peak MiB": product.peakMib,
      "(a), peak MiB": fresh.peakMib,
      "(b), peak MiB": loop.peakMib,
    };
  });
}
