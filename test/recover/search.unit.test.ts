// The search alone, on tools that are plain functions of their draws.
import fc from "fast-check";
import seedrandom from "seedrandom";
import { expect, it } from "vitest";
import type { Conditions } from "../../src/core/environment/protocol.js";
import type { Draw, Primitive } from "../../src/core/environment/tape.js";
import type { Trace } from "../../src/core/trace/trace.js";
import { randomValue } from "../../src/recover/draws.js";
import { recover } from "../../src/recover/recover.js";

type Tool = (draw: (primitive: Primitive) => string) => string;

const bytes = (hex: string) => Buffer.from(hex, "hex");
const dateOf = (nanoseconds: string, days = 0) => new Date(Number(BigInt(nanoseconds) / 10n ** 6n) + days * 864e5);

const tools = fc.oneof(
  fc.tuple(fc.integer({ min: 4, max: 20 }), fc.constantFrom<BufferEncoding>("hex", "base64url")).map(
    ([length, encoding]): Tool =>
      (draw) =>
        `id_${bytes(draw(`bytes:${length}`)).toString(encoding)}`,
  ),
  fc.tuple(fc.bigInt({ min: 50n, max: 10n ** 12n }), fc.bigInt({ min: 0n, max: 1000n })).map(
    ([count, least]): Tool =>
      (draw) =>
        `number ${BigInt(draw(`below:${count}`)) + least}`,
  ),
  fc.tuple(fc.integer({ min: 5, max: 5000 }), fc.integer({ min: 1, max: 3 })).map(
    ([scale, decimals]): Tool =>
      (draw) =>
        `price ${(Number(draw("float")) * scale).toFixed(decimals)}`,
  ),
  fc.integer({ min: 0, max: 90 }).map(
    (days): Tool =>
      (draw) =>
        `due ${dateOf(draw("time"), days).toISOString()}`,
  ),
);

/** Runs the tools from a tape, with `seed` for what it lacks. */
function play(steps: Tool[], { tape }: Pick<Conditions, "tape">, seed: string) {
  const random = seedrandom(seed);
  let now = 17n * 10n ** 17n + BigInt(Math.floor(random() * 1e11)) * 10n ** 6n;
  return steps.map((tool, at) => {
    const draws: Draw[] = [];
    const output = tool((primitive) => {
      const draw: Draw = {
        primitive,
        value: "",
        source: primitive === "time" ? "clock" : "entropy",
        api: "",
        where: `line ${at}`,
      };
      now += BigInt(Math.floor(random() * 1e6)) * 10n ** 6n;
      draw.value =
        tape?.phases[at + 1]?.[primitive]?.[0] ?? (primitive === "time" ? String(now) : randomValue(draw, random));
      draws.push(draw);
      return draw.value;
    });
    return { output, draws };
  });
}

async function search(steps: Tool[], outputs: string[]) {
  const action = { kind: "call", tool: "tool", arguments: "{}" } as const;
  const trace: Trace = {
    id: "run",
    source: "",
    family: "",
    task: "{}",
    settings: {},
    archived: {},
    steps: outputs.map((text) => ({ action, output: { text } })),
  };
  const replay = async (conditions: Conditions) => ({
    conditions,
    ending: "complete" as const,
    start: {},
    steps: play(steps, conditions, "replay"),
    snapshots: [],
    deviations: [],
    seconds: 0,
  });
  const { conditions, recovery } = await recover(trace, replay, { stepTimeout: 60, hasHashSeed: false });
  return { recovery, outputs: play(steps, conditions, "another").map(({ output }) => output) };
}

const runs = fc.tuple(fc.array(tools, { minLength: 1, maxLength: 5 }), fc.string());
const logOf = (steps: Tool[], seed: string) => play(steps, {}, `log ${seed}`).map(({ output }) => output);

it("finds a tape that gives any such log back", () =>
  fc.assert(
    fc.asyncProperty(runs, async ([steps, seed]) => {
      expect((await search(steps, logOf(steps, seed))).outputs).toEqual(logOf(steps, seed));
    }),
    { seed: 19, numRuns: 40 },
  ));

it("is sure of a difference in a word that no draw makes", () =>
  fc.assert(
    fc.asyncProperty(runs, async ([steps, seed]) => {
      const log = logOf(steps, seed).map((output, at) => (at === steps.length - 1 ? `other ${output}` : output));
      const { outputs, recovery } = await search(steps, log);
      expect([outputs.slice(0, -1), recovery.gaveUp]).toEqual([log.slice(0, -1), undefined]);
      expect(outputs.at(-1)).not.toBe(log.at(-1));
    }),
    { seed: 19, numRuns: 10 },
  ));
