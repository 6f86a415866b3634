import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { call, H, N, startHost, withTools } from "./host.js";

describe("attempts", () => {
  test("see no module state, global, variable or working folder of an earlier one", async () => {
    const host = await startHost({
      "env.mjs": withTools(
        `look() {
          const seen = [++count, ++shared.count, globalThis.left, process.env.LEFT, [].left, process.cwd()];
          globalThis.left = process.env.LEFT = Array.prototype.left = "x";
          process.chdir("/");
          return [...seen, process.cwd()];
        }`,
        'import shared from "./shared.cjs"; let count = 0;',
      ),
      "shared.cjs": "exports.count = 0;",
    });
    for (let round = 0; round < 3; round++) {
      const { outputs } = await host.attempt([call("look")]);
      expect(JSON.parse(outputs[0])).toEqual([1, 1, null, null, null, host.scratch, "/"]);
    }
  });

  test("may set the time zone, each for itself", async () => {
    const host = await startHost({
      "env.mjs": withTools('hour: () => new Date(0).getHours(), move() { process.env.TZ = "Asia/Tokyo"; }'),
    });
    const [here] = (await host.attempt([call("hour")])).outputs;
    for (let round = 0; round < 2; round++) {
      expect((await host.attempt([call("hour"), call("move"), call("hour")])).outputs).toEqual([here, "null", "9"]);
    }
  });

  test("import under their own conditions", async () => {
    const host = await startHost({
      "env.mjs": withTools("drawn: () => drawn", "const drawn = [Math.random(), Date.now()];"),
    });
    const drawn = async (conditions) => JSON.parse((await host.attempt([call("drawn")], conditions)).outputs[0]);
    const [first, second, third] = [await drawn({ ...H, seed: 5 }), await drawn(N), await drawn({ ...H, seed: 5 })];
    expect(first).toEqual(third);
    expect(first[1]).toBe(Date.UTC(2025, 0, 1));
    expect(second[0]).not.toBe(first[0]);
  });

  test("share what the module holds when the environment is opened again", async () => {
    const host = await startHost({ "env.mjs": withTools("count: () => ++count", "let count = 0;") });
    const reopen = { op: "open", first: false, task: "{}", settings: {}, conditions: N };
    expect((await host.attempt([call("count"), reopen, call("count")])).outputs).toEqual(["1", undefined, "2"]);
  });

  test("share a thread only on request, and then not past a censor", async () => {
    const refuse = 'refuse() { throw { censor: { ending: "stopped", reason: "no" } }; }';
    const files = { "env.mjs": withTools(`count: () => ++count, ${refuse}`, "let count = 0; Date.now();") };
    const host = await startHost(files, N, ["--reuse-thread"]);
    expect(host.loaded).toMatchObject({ importReadClock: true, importDrew: false });
    const outputs = [];
    for (const tool of ["count", "count", "refuse", "count"])
      outputs.push(...(await host.attempt([call(tool)])).outputs);
    expect(outputs).toEqual(["1", "2", undefined, "1"]);
  });

  test("leave no child process running", async () => {
    const host = await startHost({
      "env.mjs": withTools('start: () => spawn("sleep", ["60"]).pid', 'import { spawn } from "node:child_process";'),
    });
    const [pid] = (await host.attempt([call("start")])).outputs;
    const isRunning = () => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    await vi.waitFor(() => expect(isRunning()).toBe(false), 20_000);
  });

  test("cannot share a host whose import wrote a file", async () => {
    const host = await startHost({ "env.mjs": withTools("", 'import fs from "node:fs"; fs.writeFileSync("db", "");') });
    expect(host.loaded.reusable).toBe(false);
  });

  test("end at a censor or a crash, and the next one runs", async () => {
    const host = await startHost({
      "env.mjs": withTools(`
        fine: () => "fine",
        refuse() { throw Object.assign(new Error(), { censor: { ending: "resource", reason: "budget" } }); },
        exit: () => process.exit(3),
        late: () => new Promise(() => setTimeout(() => { throw new RangeError("late"); }))`),
    });
    const censor = async (tool) => (await host.attempt([call(tool), call("fine")])).censor;
    expect(await censor("refuse")).toEqual({ ending: "resource", reason: "budget" });
    expect(await censor("exit")).toEqual({ ending: "infrastructure", reason: "the environment exited with status 3" });
    expect((await censor("late")).reason).toContain("RangeError: late");
    expect(await censor("fine")).toBeUndefined();
  });

  test("are closed on SIGTERM while a step waits", async () => {
    const host = await startHost({
      "env.mjs": withTools(
        "wait: () => new Promise(() => {})",
        'import fs from "node:fs";',
        'close() { fs.writeFileSync("closed", ""); }',
      ),
    });
    host.open();
    host.send(call("wait"));
    await host.receive();
    host.child.kill("SIGTERM");
    await host.exited;
    expect(existsSync(join(host.scratch, "closed"))).toBe(true);
  });

  test("end with the host when the requests close", async () => {
    const host = await startHost({ "env.mjs": withTools("", "setInterval(() => {}, 1000);") });
    host.child.stdio[3].end();
    expect(await host.exited).toBe(0);
  });
});

test("results are text, JSON or Type: message, and large integers are not rounded", async () => {
  const host = await startHost({
    "env.mjs": withTools(`
      echo: async (args) => args, types: (args) => Object.values(args).map((value) => typeof value).join(),
      nothing() {}, fail() { throw new TypeError("no"); }, failPlainly() { throw "no"; }`),
  });
  const args = '{"a":9007199254740993,"b":9007199254740992,"c":25.0,"__proto__":1e30}';
  const { outputs } = await host.attempt([
    call("echo", args),
    call("types", args),
    call("nothing"),
    call("fail"),
    call("failPlainly"),
  ]);
  expect(outputs).toEqual([
    '{"a":9007199254740993,"b":9007199254740992,"c":25,"__proto__":1e+30}',
    "bigint,bigint,number,number",
    "null",
    "TypeError: no",
    "Error: no",
  ]);
});

test("sources are every module outside node_modules, however it is imported", async () => {
  const files = {
    "env.mjs": withTools(
      'late: async () => (await import("./late.mjs")).default',
      'import "./a.cjs"; import "installed";',
    ),
    "a.cjs": 'require("./b.mjs"); require("./data.json");',
    "b.mjs": 'import "./c.mjs";',
    "c.mjs": "",
    "data.json": "1",
    "late.mjs": "export default 1;",
    "node_modules/installed/index.js": "",
    "node_modules/installed/package.json": '{"name": "installed", "version": "1.2.3"}',
  };
  const host = await startHost(files);
  const expected = (...names) =>
    Object.fromEntries(names.map((name) => [join(host.folder, name), sha256(files[name])]));
  expect(host.loaded.provenance.sources).toEqual(expected("env.mjs", "a.cjs", "b.mjs", "c.mjs", "data.json"));
  expect(host.loaded.provenance.versions).toEqual({ installed: "1.2.3", node: process.versions.node });
  expect((await host.attempt([call("late")])).ended.sources).toEqual(expected("late.mjs"));
});
