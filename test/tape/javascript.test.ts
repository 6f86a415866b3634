import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { EMPTY_TAPE } from "../../src/core/environment/tape.js";
import { resolveUserEnvironment } from "../../src/replay/user/resolve.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { BYTES_16, NOTES_TABLE, play, SQLITE_ROWS, specOf, TIME, tapeOf, testPrimitives } from "./support.js";

const evaluator = (more = "") => `import crypto from "node:crypto";
import { promisify } from "node:util";
export class Environment {
  async call(tool) { return String(await eval(tool)); }
}
${more}`;

const UUID = "00112233-4455-4677-8899-aabbccddeeff";

describe("Node's own functions", () => {
  let spec: Awaited<ReturnType<typeof specOf>>;
  beforeAll(async () => {
    spec = await specOf({ "tools.mjs": evaluator() });
  });
  testPrimitives(
    () => spec,
    [
      ["Math.random()", { float: ["0.25"] }, "0.25", { source: "rng", api: "Math.random", where: "tools.mjs:4" }],
      ["crypto.randomUUID()", { "bytes:16": [BYTES_16] }, UUID, { source: "entropy" }],
      ["globalThis.crypto.randomUUID()", { "bytes:16": [BYTES_16] }, UUID],
      ["crypto.randomBytes(2).toString('hex')", { "bytes:2": ["beef"] }, "beef"],
      ["promisify(crypto.randomBytes)(1).then((bytes) => bytes[0])", { "bytes:1": ["ff"] }, "255"],
      ["crypto.randomFillSync(Buffer.alloc(3), 1, 1).toString('hex')", { "bytes:1": ["ff"] }, "00ff00"],
      ["promisify(crypto.randomFill)(new Uint8Array(2))", { "bytes:2": ["0102"] }, "1,2"],
      ["crypto.getRandomValues(new Uint8Array(2))", { "bytes:2": ["0102"] }, "1,2"],
      ["crypto.getRandomValues(new Int16Array(2))", { "below:65536": ["7", "65535"] }, "7,-1"],
      ["crypto.getRandomValues(new Uint32Array(1))", { "below:4294967296": ["4000000000"] }, "4000000000"],
      ["crypto.getRandomValues(new BigUint64Array(1))", { "below:18446744073709551616": ["5"] }, "5"],
      ["crypto.randomInt(5, 8)", { "below:3": ["2"] }, "7", { options: ["5", "6", "7"] }],
      ["promisify(crypto.randomInt)(1000)", { "below:1000": ["42"] }, "42"],
      ["Date.now()", { time: [TIME] }, "1772600767123", { source: "clock", api: "Date.now" }],
      ["new Date().toISOString()", { time: [TIME] }, "2026-03-04T05:06:07.123Z"],
    ],
  );

  it("never shifts a pinned value, and keeps the last time that it served", async () => {
    const codes = ["[Math.random(), crypto.randomUUID(), Date.now()]", "[Math.random(), crypto.randomUUID()]"];
    const tape = tapeOf({ 1: { float: ["0.5"], "bytes:16": [BYTES_16], time: [TIME] } });
    const pinned = await play(spec, codes);
    expect((await play(spec, [...codes, "Date.now()"], tape)).outputs).toEqual([
      `0.5,${UUID},1772600767123`,
      pinned.outputs[1],
      "1772600767123",
    ]);
    expect(JSON.stringify([pinned.start, pinned.steps])).not.toMatch(/draws/i);
  });

  it("pins the draws of a phase that come after the most it reports", async () => {
    const code = "crypto.getRandomValues(new Uint32Array(5001)).filter((each) => each === 1).length";
    const { outputs, steps } = await play(spec, [code], tapeOf({ 1: { "below:4294967296": Array(5001).fill("1") } }));
    expect([outputs[0], steps[0].draws.length]).toEqual(["5000", 5000]);
  });
});

it("does not free Math.random for tools that put a generator of their own there", async () => {
  const spec = await specOf({ "tools.mjs": evaluator("Math.random = () => 0.125;") });
  const { outputs, steps } = await play(spec, ["Math.random()"], tapeOf({ 1: { float: ["0.5"] } }));
  expect([outputs, steps[0].draws]).toEqual([(await play(spec, ["Math.random()"])).outputs, []]);
});

it("plays the import, the constructor and steps alone, and no package's import", async () => {
  const spec = await specOf({
    "tools.mjs": `import "esm";
import draw from "common";
const atImport = [draw(), Date.now()];
export class Environment {
  made = Math.random();
  call() { return [...atImport, this.made, Math.random(), Date.now()]; }
  state() { return { rows: [{ drawn: Math.random(), now: Date.now() }] }; }
  invoke() { return Math.random(); }
}`,
    "package.json": "{}",
    "node_modules/esm/package.json": '{"type": "module", "main": "index.js"}',
    "node_modules/esm/index.js": "Math.random();",
    "node_modules/common/index.js": "Math.random(); module.exports = () => Math.random();",
  });
  const looks = { snapshotsAfter: new Set([0, 1, 2]), intervene: (session) => void session.invoke("draw") };
  const time = 1772600767123;
  for (const atImport of ["0.1", "0.6"]) {
    const tape = tapeOf({
      import: { float: [atImport], time: [TIME] },
      0: { float: ["0.3"] },
      1: { float: ["0.4", "0.9"] },
      2: { float: ["0.5"] },
    });
    const { outputs, start, snapshots } = await play(spec, ["a", "b"], tape, looks);
    expect(outputs.map((text) => JSON.parse(text))).toEqual(
      [0.4, 0.5].map((last) => [+atImport, time, 0.3, last, time]),
    );
    expect(start.importDraws.map(({ value, where }) => [value, where])).toEqual([
      [atImport, "tools.mjs:3"],
      [TIME, "tools.mjs:3"],
    ]);
    expect(start.draws.map(({ value }) => value)).toEqual(["0.3"]);
    expect(JSON.parse(snapshots[1].tables.rows.json)).toEqual([
      { drawn: expect.toSatisfy((value) => value !== 0.9), now: time },
    ]);
  }
});

const DRIVERS = [
  { name: "better-sqlite3", load: 'import Database from "better-sqlite3"', runs: Number(process.versions.napi) < 10 },
  {
    name: "better-sqlite3-13",
    load: 'import Database from "better-sqlite3-13"',
    runs: Number(process.versions.napi) >= 10,
  },
  {
    name: "node:sqlite",
    load: 'import { DatabaseSync as Database } from "node:sqlite"',
    runs: !!process.getBuiltinModule("node:sqlite"),
  },
];

describe.each(DRIVERS.filter(({ runs }) => runs))("SQLite through $name", ({ load }) => {
  let spec: Awaited<ReturnType<typeof specOf>>;
  beforeAll(async () => {
    const source = evaluator(`${load};
const database = new Database(":memory:");
database.exec("${NOTES_TABLE}");
function sql(query, connection = database) {
  const statement = connection.prepare(query);
  (statement.safeIntegers ?? statement.setReadBigInts).call(statement, true);
  return Object.values(statement.get())[0];
}`);
    const folder = tempFolder({ "tools.mjs": source, "package.json": "{}" });
    symlinkSync(join(projectRoot, "node_modules"), join(folder, "node_modules"));
    spec = await resolveUserEnvironment({ env: join(folder, "tools.mjs") });
  });
  testPrimitives(() => spec, SQLITE_ROWS, { pinnedByH: false });

  it("keeps a function that the tools define, and shifts no other draw", async () => {
    const own =
      'const other = new Database(":memory:"); other.function("random", () => "own"); sql("SELECT random()", other)';
    const codes = [own, 'sql("SELECT randomblob(4)") && [crypto.randomUUID(), Math.random()]'];
    expect((await play(spec, codes, EMPTY_TAPE)).outputs).toEqual(["own", (await play(spec, codes)).outputs[1]]);
  });
});
