import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { processTree } from "../src/replay/process-tree.js";
import { packagePath } from "../src/support/package.js";

const SAMPLE_MS = 500;

export const CORES = availableParallelism();
export const ROUNDS = Number(process.env.SAMERUN_BENCH_ROUNDS ?? 3);

export const scratch = mkdtempSync(join(tmpdir(), "samerun-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export interface Run {
  command: string[];
  input?: string;
  env?: Record<string, string>;
}

export interface Measurement {
  seconds: number;
  /** The most that all of the processes held together, with shared pages counted once. Linux only. */
  peakMib: number;
}

function proportionalMib(pid: number): number {
  try {
    return Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

async function execute({ command: [program = "", ...args], input, env }: Run): Promise<void> {
  const child = spawn(program, args, {
    cwd: scratch,
    env: { ...process.env, ...env },
    stdio: ["pipe", "ignore", "pipe"],
  });
  let errors = "";
  child.stderr.on("data", (text) => {
    errors = (errors + text).slice(-2000);
  });
  child.stdin.end(input);
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}:\n${errors}`);
}

/** Runs all of `runs`, one a core at a time. */
export async function measure(...runs: Run[]): Promise<Measurement> {
  let peakMib = 0;
  const sampler = setInterval(() => {
    const descendants = processTree(process.pid).filter(({ pid, name }) => pid !== process.pid && name !== "esbuild");
    peakMib = Math.max(
      peakMib,
      descendants.reduce((sum, { pid }) => sum + proportionalMib(pid), 0),
    );
  }, SAMPLE_MS);
  const waiting = runs.values();
  const started = performance.now();
  const lanes = Array.from({ length: CORES }, async () => {
    for (const run of waiting) await execute(run);
  });
  await Promise.all(lanes).finally(() => clearInterval(sampler));
  return { seconds: (performance.now() - started) / 1000, peakMib };
}

export const samerun = (...args: string[]): Run => ({
  command: [process.execPath, packagePath("dist/cli/main.js"), ...args],
});

/** A new, empty folder for an audit. */
export const outFolder = () => join(mkdtempSync(join(scratch, "out-")), "audit");

/** The median, and the range if there is one. */
export function spread(values: number[]): string {
  const sorted = values.toSorted((left, right) => left - right).map((value) => String(Number(value.toPrecision(3))));
  const median = sorted[Math.floor(sorted.length / 2)];
  return sorted.length > 1 ? `${median} (${sorted[0]} to ${sorted.at(-1)})` : `${median}`;
}

/** Repeats a round, in which the rivals take turns, and prints each of its figures with its spread. */
export async function inRounds(
  title: string,
  round: (index: number) => Promise<Record<string, number>>,
  rounds = ROUNDS,
) {
  const figures = new Map<string, number[]>();
  for (let index = 0; index < rounds; index++) {
    for (const [name, value] of Object.entries(await round(index)))
      figures.set(name, [...(figures.get(name) ?? []), value]);
  }
  console.log(`\n${title}`);
  for (const [name, values] of figures) console.log(`  ${name.padEnd(43)} ${spread(values)}`);
}
