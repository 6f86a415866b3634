import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import type { EnvironmentSpec } from "../../src/core/environment/spec.js";
import { EMPTY_TAPE, type Tape } from "../../src/core/environment/tape.js";
import type { Script } from "../../src/replay/attempt.js";
import { Runner } from "../../src/replay/runner.js";
import { resolveUserEnvironment } from "../../src/replay/user/resolve.js";
import { tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";

export const PINNED_TIME = "1735689600000000000";
/** 2026-03-04T05:06:07.123456789Z. */
export const TIME = "1772600767123456789";
export const BYTES_16 = "00112233445566778899aabbccddeeff";

export const runner = new Runner({ jobs: 1, sandbox: hasSandbox });
afterAll(() => runner.close());

export const tapeOf = (phases: Tape["phases"]): Tape => ({ version: 1, phases });

/** The first of `files` is the environment. */
export function specOf(files: Record<string, string>, python?: string): Promise<EnvironmentSpec> {
  return resolveUserEnvironment({ env: join(tempFolder(files), Object.keys(files)[0]), python });
}

/** Calls each of `tools` under H, with the tape if there is one. */
export async function play(spec: EnvironmentSpec, tools: string[], tape?: Tape, more: Partial<Script> = {}) {
  const conditions = { ...conditionsFor(CONTROLS.H, {}, 1), ...(tape && { tape }) };
  const actions = tools.map((tool) => ({ kind: "call", tool, arguments: "{}" }) as const);
  const script = { task: "{}", settings: {}, actions, snapshotsAfter: new Set<number>(), ...more };
  const evidence = await runner.attempt({ spec, conditions, repetition: 1 }, script);
  expect([evidence.ending, evidence.reason]).toEqual(["complete", undefined]);
  return { ...evidence, outputs: evidence.steps.map((step) => step.output) };
}

/** An expression, what its step's tape holds, its output from that tape, and what its first draw says besides. */
export type Row = [code: string, values: Tape["phases"][string], output: string, first?: object];

const ILLEGAL: Record<string, (size: string) => string[]> = {
  below: (limit) => [limit, "-1", "0.5", " 0"],
  bytes: (length) => ["00".repeat(Number(length) + 1), "zz".repeat(Number(length)), "AB".repeat(Number(length)), ""],
  float: () => ["1", "-0.5", "NaN", "0.99999999999999999999"],
  time: () => ["-1", "1.5", "9".repeat(30), "now"],
};

const mapValues = <Value>(record: Record<string, Value>, change: (value: Value, key: string) => unknown) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

function valuesOf(draws = []) {
  const values = {};
  for (const { primitive, value } of draws) values[primitive] = [...(values[primitive] ?? []), value];
  return values;
}

/** Tests each row in an environment that evaluates a tool's name. `pinnedByH` is false for what H leaves real. */
export function testPrimitives(spec: () => EnvironmentSpec, rows: Row[], { pinnedByH = true } = {}): void {
  const codes = rows.map(([code]) => code);
  const byStep = (values: object[]) => tapeOf(Object.fromEntries(values.map((each, index) => [index + 1, each])));
  const named = (values: unknown[]) => values.map((value, index) => [codes[index], value]);

  it("serves and reports each value", async () => {
    const { outputs, steps } = await play(spec(), codes, byStep(rows.map(([, values]) => values)));
    expect(named(outputs)).toEqual(named(rows.map(([, , output]) => output)));
    expect(named(steps.map(({ draws }) => valuesOf(draws)))).toEqual(named(rows.map(([, values]) => values)));
    expect(named(steps.map(({ draws }) => draws[0] ?? {}))).toMatchObject(named(rows.map((row) => row[3] ?? {})));
  });

  it("pins what the tape lacks or may not hold, and reports values that give the same outputs again", async () => {
    const empty = await play(spec(), codes, EMPTY_TAPE);
    if (pinnedByH) expect(named(empty.outputs)).toEqual(named((await play(spec(), codes)).outputs));
    const reported = await play(spec(), codes, byStep(empty.steps.map(({ draws }) => valuesOf(draws))));
    expect(reported.steps).toEqual(empty.steps);
    for (const kind of [0, 1, 2, 3]) {
      const spoil = (list: string[], primitive: string) => {
        const [name, size] = primitive.split(":");
        return list.map(() => ILLEGAL[name](size)[kind]);
      };
      const illegal = await play(spec(), codes, byStep(rows.map(([, values]) => mapValues(values, spoil))));
      expect(illegal.steps).toEqual(empty.steps);
    }
  });
}

/** Rows for a function `sql` that gives the first value of a query, as text. */
export const SQLITE_ROWS: Row[] = [
  [
    'sql("SELECT random()")',
    { "below:2": ["0"], "below:9223372036854775808": ["9007199254740993"] },
    "-9007199254740993",
  ],
  ['sql("SELECT random()")', { "below:2": ["1"], "below:9223372036854775808": ["7"] }, "7", { api: "sqlite.random" }],
  ['sql("SELECT hex(randomblob(2))")', { "bytes:2": ["beef"] }, "BEEF", { source: "entropy" }],
  [`sql("SELECT datetime('now', '+1 day')")`, { time: [TIME] }, "2026-03-05 05:06:07", { source: "clock" }],
  [`sql("SELECT strftime('%f')")`, { time: [TIME] }, "07.123"],
  ['sql("SELECT CURRENT_DATE || CURRENT_TIME")', { time: [TIME, TIME] }, "2026-03-0405:06:07"],
  [
    'sql("INSERT INTO notes DEFAULT VALUES RETURNING id || made")',
    { "bytes:1": ["0a"], time: [TIME] },
    "0A2026-03-04 05:06:07",
  ],
  [`sql("SELECT date('2020-02-28', '+1 day')")`, {}, "2020-02-29"],
];
export const NOTES_TABLE = "CREATE TABLE notes (id DEFAULT (hex(randomblob(1))), made DEFAULT CURRENT_TIMESTAMP)";
