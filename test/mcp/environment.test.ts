import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import type { EnvironmentSpec } from "../../src/core/environment/spec.js";
import { mcpSpec } from "../../src/replay/mcp/resolve.js";
import { scriptOf } from "../../src/replay/replay-trace.js";
import { Runner } from "../../src/replay/runner.js";
import { folderState } from "../../src/replay/working-folder/folder-state.js";
import { sqliteDriver } from "../../src/support/sqlite.js";
import { tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { traceOf } from "../helpers/runs.js";
import { oddServer } from "./helpers.js";

const Sqlite = sqliteDriver();

const runner = new Runner({ sandbox: hasSandbox, jobs: 1 });
afterAll(() => runner.close());

function attempt(spec: EnvironmentSpec, tools: string[], { control = "N", using = runner, json = "{}", ...more } = {}) {
  const steps = tools.map((tool) => ({ action: { kind: "call", tool, arguments: json }, output: { unknown: "" } }));
  const trace = traceOf([], { steps });
  return using.attempt(
    { spec, conditions: conditionsFor(CONTROLS[control], {}, 1), repetition: 1 },
    { ...scriptOf(trace, { blameSandbox: true }), ...more },
  );
}

const outputs = async (...args: Parameters<typeof attempt>) =>
  (await attempt(...args)).steps.map((step) => step?.output);
const odd = await mcpSpec({}, { mcp: `node ${oddServer}` });
const oddPython = hasPython && (await mcpSpec({}, { mcp: "python3 odd_server.py", mcpCwd: import.meta.dirname }));

describe.each([
  ["Node", odd, /^odd-server.mjs:\d+$/],
  ["Python (needs python3)", oddPython, /^odd_server.py:\d+$/],
])("controls in a server in %s", (_, spec, place) => {
  it.skipIf(!spec)("seed once under N and at each step under C, and count draws by line", async () => {
    const evidence = await attempt(spec, ["draw", "draw"]);
    const [first, second] = evidence.steps.map((step) => step?.output);
    expect(first).not.toBe(second);
    expect(await outputs(spec, ["draw", "draw"], { control: "C" })).toEqual([first, first]);
    expect(evidence.steps[1]?.reads).toMatchObject([{ source: "rng", count: 1, where: expect.stringMatching(place) }]);
    expect(evidence.deviations).toEqual(runner.deviations);
  });

  it.skipIf(!spec)("pin the clock and entropy under H, and take a time for one step", async () => {
    const intervene = (session, step: number) => step === 3 && session.set({ clock: [86_400e6] });
    const pinned = await outputs(spec, ["uuid", "now", "now"], { control: "H", intervene });
    expect(pinned.slice(1).map((time) => time?.slice(0, 19))).toEqual(["2025-01-01T00:00:00", "1970-01-02T00:00:00"]);
    expect(await outputs(spec, ["uuid"], { control: "H" })).toEqual(pinned.slice(0, 1));
    expect(await outputs(spec, ["uuid"])).not.toEqual(pinned.slice(0, 1));
  });
});

describe("an MCP server as the environment", () => {
  it("gets arguments as they were spelled, and its errors are observations", async () => {
    const json = '{"b":25.0,"1":12345678901234567890}';
    const { steps } = await attempt(odd, ["raw", "missing"], { json });
    expect(steps).toMatchObject([{ output: json }, { output: "no such tool", failed: true }]);
  });

  it("lists its tools, page by page", async () => {
    const conditions = conditionsFor(CONTROLS.N, {}, 1);
    const session = await runner.session({ spec: odd, task: "{}", settings: {}, conditions, repetition: 1 });
    const { value } = await session.invoke("tool-definitions").finally(() => session.end());
    expect(JSON.parse(value).map((tool) => tool.name)).toEqual(["count", "draw"]);
  });

  it("says so when controls cannot reach it", async () => {
    const spec = await mcpSpec({}, { mcp: `sh -c 'unset NODE_OPTIONS; exec node "$0"' ${oddServer}` });
    const { deviations, steps } = await attempt(spec, ["count"]);
    expect([steps[0]?.output, deviations.at(-1)]).toEqual(["1", expect.stringContaining("could not be preloaded")]);
  });

  it.each([
    ["exit", "infrastructure", "exited with code 3: Error: out of stock"],
    ["noise", "infrastructure", 'something other than MCP on stdout (log to stderr): "debug: hello"'],
    ["ask", "infrastructure", "asked for sampling/createMessage"],
  ])("is censored at %s, and the next attempt starts afresh", async (tool, ending, reason) => {
    const evidence = await attempt(odd, ["count", tool, "count"]);
    expect(evidence).toMatchObject({ ending, reason: expect.stringContaining(reason), steps: [{ output: "1" }] });
    expect(await outputs(odd, ["count"])).toEqual(["1"]);
  });

  it("is censored when it hangs", async () => {
    const evidence = await attempt({ ...odd, limits: { stepTimeout: 3 } }, ["hang"]);
    expect(evidence).toMatchObject({ ending: "resource", steps: [] });
  });

  it("is a fault of the setup when it dies before the handshake", async () => {
    const evidence = await attempt(await mcpSpec({}, { mcp: "node missing.js" }), ["count"]);
    expect(evidence).toMatchObject({ setup: true, reason: expect.stringContaining("Cannot find module") });
  });

  it.each([
    [{ mcp: "" }, {}, /name the MCP server/],
    [{ mcp: "no-such-server" }, {}, /cannot find a program "no-such-server"/],
    [{ mcp: "node a.js | tee log" }, {}, /not run by a shell/],
    [{ mcp: "node a.js {folder}" }, {}, /needs a starting folder/],
    [{ mcp: "node a.js", mcpFolder: "/no/such" }, {}, /no such folder/],
    [{ mcp: "node a.js" }, { recorded_folder: "/work" }, /Give --mcp-folder a copy/],
    [{ mcp: "node a.js", mcpFolder: import.meta.dirname }, { recorded_folder: "../up" }, /absolute path/],
    [{ mcp: "node a.js", mcpFolder: import.meta.dirname }, { recorded_folder: "/app/node_modules/x" }, /finds code/],
  ])("refuses %j", (options, settings, message) => expect(mcpSpec(settings, options)).rejects.toThrow(message));
});

describe("the starting folder", () => {
  async function appendTwice(using: Runner, recorded = tempFolder({ "log.txt": "recorded" })) {
    const start = tempFolder({ "real.txt": "start " });
    symlinkSync(join(start, "real.txt"), join(start, "log.txt"));
    const spec = await mcpSpec({ recorded_folder: recorded }, { mcp: `node ${oddServer}`, mcpFolder: start });
    const attempts = [await attempt(spec, ["append"], { using }), await attempt(spec, ["append"], { using })];
    expect(attempts.map(({ steps }) => steps[0]?.output)).toEqual(Array(2).fill(`${recorded}: start x`));
    expect(readFileSync(join(start, "real.txt"), "utf8")).toBe("start ");
    return { recorded, deviations: attempts[0].deviations.join() };
  }

  it.skipIf(!hasSandbox)("is copied for each attempt to the recorded path (needs bubblewrap)", async () => {
    const { recorded, deviations } = await appendTwice(runner);
    expect([readFileSync(join(recorded, "log.txt"), "utf8"), deviations]).toEqual(["recorded", ""]);
    expect((await appendTwice(runner, "/home/someone-else/work")).deviations).toBe("");
    expect(existsSync("/home/someone-else")).toBe(false);
  });

  it("leaves the recorded folder alone without a sandbox, and says that paths were rewritten", async () => {
    const bare = new Runner({ sandbox: false });
    const { recorded, deviations } = await appendTwice(bare).finally(() => bare.close());
    expect(readFileSync(join(recorded, "log.txt"), "utf8")).toBe("recorded");
    expect(deviations).toContain("rewritten");
  });

  it("stands over the server's own code only if the user says so", async () => {
    const project = tempFolder({ "server.js": "", "lib/tools.js": "", "data/notes.txt": "" });
    const [lib, options] = [join(project, "lib"), { mcp: "node server.js", mcpCwd: project, mcpFolder: tempFolder() }];
    const pathFor = async (settings) => (await mcpSpec(settings, options)).workingCopy?.path;
    await expect(pathFor({ recorded_folder: lib })).rejects.toThrow(`add --set mcp_folder=${lib}`);
    expect(await pathFor({ recorded_folder: lib, mcp_folder: lib })).toBe(lib);
    expect(await pathFor({ recorded_folder: join(project, "data") })).toBe(join(project, "data"));
  });

  it("is part of the runtime: its content, and its path unless the archive gives that", async () => {
    const [start, copy, changed] = ["a", "a", "b"].map((text) => tempFolder({ "log.txt": text }));
    const hashOf = async (mcpFolder: string, settings = {}) =>
      (await runner.describe(await mcpSpec(settings, { mcp: `node ${oddServer}`, mcpFolder }))).hash;
    const declared = { mcp_folder: start };
    const own = await hashOf(start);
    expect(await hashOf(copy, declared)).toBe(own);
    expect([await hashOf(copy), await hashOf(changed, declared)]).not.toContain(own);
  });

  it("is state, with a database's committed rows in place of its bytes", () => {
    const stateOf = (sql: string) => {
      const folder = tempFolder({ "a/b.txt": "text" });
      const database = new Sqlite(join(folder, "shop.db")).exec(sql);
      const state = folderState(folder);
      database.close();
      return state;
    };
    const plain = stateOf("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2)");
    const uncommitted =
      "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (2), (1); BEGIN; DELETE FROM t";
    expect(Object.keys(plain)).toEqual(["files", "shop.db:t"]);
    expect(stateOf(uncommitted)).toEqual(plain);
    expect(stateOf("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2.0)")).not.toEqual(plain);
  });
});
