import seedrandom from "seedrandom";
import { describe, expect, test } from "vitest";
import { C, call, H, N, startHost, U, withTools } from "./host.js";

const stream = (seed: number, length: number) => {
  const generator = seedrandom(String(seed));
  return Array.from({ length }, () => String(generator()));
};

describe("Math.random", () => {
  const files = {
    "env.mjs": withTools(
      "draw: () => random(),\nmany() { for (let i = 0; i < 20000; i++) Math.random(); }, replace() { Math.random = () => 4; }, plain: () => Math.random()",
      "const { random } = Math; random();",
      "state() { return { rows: [Math.random()] }; } verdict() { return { success: true, parts: { drawn: Math.random() } }; }",
    ),
  };
  const draws = [call("draw"), call("draw")];

  test("is seeded once under N, at each step under C, and never under U", async () => {
    const host = await startHost(files);
    const [first, second] = stream(123, 2);
    expect((await host.attempt(draws, N)).outputs).toEqual([first, second]);
    expect((await host.attempt(draws, C)).outputs).toEqual([first, first]);
    expect((await host.attempt([call("replace"), call("plain")], C)).outputs[1]).toBe(first);
    const [one, other] = [await host.attempt(draws, U), await host.attempt(draws, U)];
    expect(one.outputs).not.toEqual(other.outputs);
    expect(one.results[0].reads).toEqual([{ source: "rng", api: "Math.random", where: "env.mjs:2", count: 1 }]);
    expect(new Set([one.opened.rng, ...one.results.map((step) => step.rng)]).size).toBe(3);
  });

  test("is counted exactly in a long loop, and not moved by the oracle or a look at the state", async () => {
    const host = await startHost(files);
    const requests = [
      call("draw"),
      { op: "snapshot" },
      { op: "verdict" },
      { op: "snapshot" },
      call("draw"),
      call("many"),
    ];
    const { results, outputs } = await host.attempt(requests);
    const [first, second] = stream(123, 2);
    expect([outputs[0], outputs[4]]).toEqual([first, second]);
    expect(results[2].verdict.parts.drawn).toBe(Number(second));
    expect(new Set(results.slice(0, 4).map((result) => result.rng)).size).toBe(1);
    expect(results[3].tables).toEqual({ rows: null });
    expect(results[5].reads).toEqual([{ source: "rng", api: "Math.random", where: "env.mjs:3", count: 20000 }]);
  });
});

test("the clock is frozen however it is read, and Date stays itself", async () => {
  const host = await startHost({
    "env.mjs": withTools(
      `times: () => [Date.now(), +new Date(), +new Later(), Date.parse(Date()), performance.timeOrigin, +new (new Date(5).constructor)()],
      intl: () => [years.format(), years.formatToParts()[0].value, years.format(0)],
      same: () => [+new Date(5), statSync(".").mtime instanceof Date, new Later() instanceof Later, Date.name, Date.UTC(1970)]`,
      `import { statSync } from "node:fs"; class Later extends Date {}
      const years = new Intl.DateTimeFormat("en", { year: "numeric", timeZone: "UTC" });`,
    ),
  });
  const set = { op: "set", clock: [1_000_000, 2_000_000] };
  const { outputs } = await host.attempt([call("times"), call("intl"), call("same"), set, call("times")], H);
  expect(JSON.parse(outputs[0])).toEqual(Array(6).fill(Date.UTC(2025, 0, 1)));
  expect(outputs.slice(1)).toEqual([
    '["2025","2025","1970"]',
    '[5,true,true,"Date",0]',
    undefined,
    "[1000,2000,2000,2000,2000,2000]",
  ]);
  const before = Date.now();
  const [real] = (await host.attempt([call("times")], N)).results;
  expect(JSON.parse(real.output)[0]).toBeGreaterThanOrEqual(before);
  expect(real.reads.map((read) => `${read.api} ${read.count}`)).toEqual([
    "Date.now 1",
    "Date 3",
    "Date 1",
    "performance.timeOrigin 1",
  ]);
});

test("entropy is pinned only with an entropy seed, through every way of importing it", async () => {
  const draws = [
    "atImport",
    "randomUUID()",
    "crypto.randomUUID()",
    "common.uuid()",
    "randomBytes(16).toString('hex')",
    "(await promisify(randomBytes)(16)).toString('hex')",
    "randomInt(2 ** 47)",
    "await promisify(randomInt)(5, 2 ** 47)",
    "randomFillSync(new Uint32Array(4), 1, 2).join()",
    "(await promisify(randomFill)(Buffer.alloc(16))).toString('hex')",
    "crypto.getRandomValues(new Uint8Array(16)).join()",
    "getRandomValues(new Uint8Array(16)).join()",
  ];
  const host = await startHost({
    "env.mjs": withTools(
      `all: async () => [${draws}], wrong: () => randomBytes(-1)`,
      `import { getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from "node:crypto";
      import { promisify } from "node:util"; import common from "./common.cjs"; const atImport = randomUUID();`,
    ),
    "common.cjs": 'const { randomUUID } = require("crypto");\nexports.uuid = () => randomUUID();',
  });
  const attempt = (conditions) => host.attempt([call("all"), call("wrong")], conditions);
  const [pinned, again, free, other] = [await attempt(H), await attempt(H), await attempt(N), await attempt(N)];
  const values = JSON.parse(pinned.outputs[0]);
  expect(again.outputs).toEqual(pinned.outputs);
  expect(new Set([values, JSON.parse(free.outputs[0]), JSON.parse(other.outputs[0])].flat()).size).toBe(
    3 * draws.length,
  );
  expect(values[1]).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  expect(values[8]).toMatch(/^0,[1-9]\d*,[1-9]\d*,0$/);
  expect(pinned.outputs[1]).toBe(free.outputs[1]);
  expect(free.results[0].reads).toContainEqual({
    source: "entropy",
    api: "crypto.randomUUID",
    where: "common.cjs:2",
    count: 1,
  });
  expect(free.results[0].reads.reduce((sum, read) => sum + read.count, 0)).toBe(draws.length - 1);
  expect(pinned.results[0].rng).toBe(pinned.opened.rng);
});
