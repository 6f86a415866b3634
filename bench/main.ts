/** `npm run bench -- [NAME...]`. Every figure that matters is a ratio of two times taken in turn. */
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { packagePath } from "../src/support/package.js";
import { againstEarlier, shortRuns, versionsAgainstEarlier } from "./against-earlier.js";
import { againstNative } from "./against-native.js";
import { codingRuns } from "./coding.js";
import { moreDifferences } from "./explaining.js";
import { checkAgainstAudit } from "./gate.js";
import { CORES, inRounds, measure, outFolder, type Run, samerun } from "./measure.js";
import { reportPage } from "./report-page.js";
import { largeArchive, moreCases, moreRows, moreSteps, newContract } from "./scaling.js";

function published(path: string): string {
  const folder = process.env.SAMERUN_ARCHIVES;
  if (folder) return join(resolve(folder), path);
  throw new Error(`this benchmark needs SAMERUN_ARCHIVES, a folder that holds ${path}`);
}

const archive = (name: string) => published(`archives/${name}`);
const shop = (name: string) => packagePath("examples/shop", name);

const audit = (path: string, ...flags: string[]) => samerun("audit", path, "--out", outFolder(), ...flags);

function ratio(title: string, label: string, slow: () => Run, fast: () => Run, rounds?: number): Promise<void> {
  const round = async () => {
    const [slower, faster] = [await measure(slow()), await measure(fast())];
    return { "the faster, seconds": faster.seconds, [label]: slower.seconds / faster.seconds };
  };
  return inRounds(title, round, rounds);
}

const traces = packagePath("traces");
const onOneCore = ({ command }: Run): Run => ({ command: ["taskset", "--cpu-list", "0", ...command] });

const BENCHMARKS: Record<string, () => Promise<void>> = {
  javascript: () => againstEarlier("JavaScript tools", shortRuns(published("cases/ordinary/pantry.mjs"))),
  python: () => againstEarlier("Python tools", shortRuns(published("cases/ordinary/vault.py"))),
  bfcl: () => againstEarlier("BFCL v3", [archive("bfcl/v3")]),
  agentdojo: () => againstEarlier("AgentDojo", [archive("agentdojo")]),
  traces: () => againstEarlier("traces/", [traces]),
  shop: () => againstEarlier("examples/shop", [shop("chats.jsonl"), "--env", shop("shop.py")], 7),
  versions: () => versionsAgainstEarlier(archive("agentdojo")),
  "native-bfcl": () => againstNative("BFCL v3", archive("bfcl/v3"), "bfcl_baseline.py"),
  "native-agentdojo": () => againstNative("AgentDojo", archive("agentdojo"), "agentdojo_baseline.py"),
  coding: () => codingRuns(archive("coding")),
  fresh: () =>
    ratio(
      "traces/",
      "times faster than --fresh",
      () => audit(traces, "--fresh"),
      () => audit(traces),
    ),
  cores: () =>
    ratio(
      "BFCL v3 on all cores",
      "times faster than on one",
      () => onOneCore(audit(archive("bfcl/v3"))),
      () => audit(archive("bfcl/v3")),
    ),
  help: () =>
    ratio(
      "samerun --help",
      "times as long as node -e 0",
      () => samerun("--help"),
      () => ({ command: [process.execPath, "-e", "0"] }),
      21,
    ),
  check: checkAgainstAudit,
  cases: moreCases,
  steps: moreSteps,
  rows: moreRows,
  explain: moreDifferences,
  large: largeArchive,
  contract: newContract,
  page: reportPage,
};

console.log(`${CORES} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
const names = process.argv.slice(2);
for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
  try {
    await (BENCHMARKS[name]?.() ?? Promise.reject(new Error(`choose among ${Object.keys(BENCHMARKS).join(", ")}`)));
  } catch (error) {
    console.error(`\n${name}: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
