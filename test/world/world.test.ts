import { jwtVerify } from "jose";
import { afterEach, describe, expect, it, vi } from "vitest";
import { scripts } from "../../scripts/sample-traces/runs/runs.js";
import { SIGNING_KEY } from "../../src/plugins/world/credentials.js";
import { Environment } from "../../src/plugins/world/environment.js";
import { ORACLES } from "../../src/plugins/world/oracles.js";

const opened: Environment[] = [];
afterEach(() => {
  for (const world of opened.splice(0)) world.close();
  vi.restoreAllMocks();
});

function open(task = {}, settings = {}) {
  const world = new Environment(task, settings);
  opened.push(world);
  return world;
}

const email = "owner@town.invalid";
const logIn = (world: Environment, app = "music") =>
  world.call(`${app}.login`, { email, password: `owner-${app}-pass` }) as { access_token: string };

describe("tokens", () => {
  it("are real JWTs, whose expiry is drawn at the task's time", async () => {
    vi.spyOn(Math, "random").mockReturnValue(0.5);
    const now = "2030-01-01T00:00:00Z";
    const { payload } = await jwtVerify(logIn(open({ now })).access_token, Buffer.from(SIGNING_KEY), {
      currentDate: new Date(now),
    });
    expect(payload).toEqual({ aud: "music", sub: email, exp: Date.parse(now) / 1000 + 1200 });
  });

  it("are refused when altered, expired or of another app", () => {
    const world = open({ now: "2030-01-01T00:00:00Z" });
    const tokens = [`${logIn(world).access_token}x`, logIn(open()).access_token, logIn(world, "mail").access_token, ""];
    for (const access_token of tokens) expect(() => world.call("music.show_account", { access_token })).toThrow("401");
    expect(world.call("music.show_account", logIn(world))).toEqual({ id: 1, email });
  });

  it("are logged out by value, outside the databases", () => {
    vi.spyOn(Math, "random").mockReturnValue(0.25);
    const world = open();
    const before = world.snapshot();
    const [first, second] = [logIn(world), logIn(world)];
    world.call("music.logout", second);
    expect(() => world.call("music.show_account", first)).toThrow("401");
    expect(world.snapshot()).toEqual(before);
  });

  it("and reset codes draw nothing in the variants", () => {
    const random = vi.spyOn(Math, "random");
    const world = open({}, { tokens: "unique", reset_codes: "counter" });
    expect(logIn(world)).not.toEqual(logIn(world));
    world.call("payments.send_password_reset_code", { email });
    expect(JSON.stringify(world.snapshot())).toContain("Your payments reset code is 000001.");
    expect(random).not.toHaveBeenCalled();
  });
});

describe("cells", () => {
  it("keep their variables, also after an error, and share nothing with another instance", async () => {
    const world = open();
    expect(await world.execute("const kept = [1]; total = 2; print('a\\0b', kept); tota")).toBe(
      "a\0b [1]\nReferenceError: 'tota' is not defined. Did you mean: 'total'?\n    at <eval> (cell-1:1:51)",
    );
    expect(world.stepDetails().failed).toBe(true);
    expect(await world.execute("console.log(kept[0] + total)")).toBe("3\n");
    expect(await open().execute("print(typeof kept)")).toBe("undefined\n");
  });

  it("see the task's time, the host's generator and nothing else of the host", async () => {
    vi.spyOn(Math, "random").mockReturnValue(0.125);
    const code = "print(new Date().toISOString(), Math.random(), typeof process, typeof require, typeof fetch)";
    expect(await open().execute(code)).toBe("2024-03-04T09:00:00.000Z 0.125 undefined undefined undefined\n");
  });

  it("log canonical requests with their statuses", async () => {
    const world = open();
    const output = await world.execute('print(apis.mail.login({ password: "", email: "x", raise_on_failure: false }))');
    expect(output).toBe('{"message":"Wrong address or password."}\n');
    expect(world.stepDetails()).toEqual({
      requests: [{ request: '{"api":"mail.login","arguments":{"email":"x","password":""}}', status: 401 }],
    });
  });

  it.each([
    ["throw null", "Uncaught: null"],
    ["let (", "SyntaxError: "],
    ["(async () => { await 1; print('late'); throw new TypeError('no') })()", "late\nTypeError: no"],
    ["throw { toJSON() { throw 1 } }", "Uncaught: a value that cannot be shown"],
    ["apis.music.search_songs({ constructor: 1 })", "ApiError: 422 There is no parameter constructor."],
  ])("report %s as an observation", async (code, start) => {
    expect((await open().execute(code)).slice(0, start.length)).toBe(start);
  });

  it.each([
    ["for (;;) {}", "budget"],
    ["for (;;) try { for (;;) {} } catch {}", "budget"],
    ["(function again() { Promise.resolve().then(again) })()", "budget"],
    ["for (;;) print('x'.repeat(1000))", "budget"],
    ["for (;;) try { apis.supervisor.complete_task() } catch {}", "budget"],
    ["/(a+)+b/.test('a'.repeat(60))", "budget"],
    ["(function down() { down() })()", "stack"],
    ["(async function down() { await down() })()", "stack"],
    ["JSON.parse('['.repeat(1e6))", "stack"],
    ["eval('('.repeat(1e5))", "stack"],
    ["const all = []; for (;;) all.push(new Uint8Array(2 ** 20))", "memory"],
    ["const all = new Map(); for (let i = 0; ; i++) all.set(i, new Array(200).fill(i))", "memory"],
    ["try { new Uint8Array(2 ** 28) } catch {} print('fine')", "memory"],
    ["let text = 'x'; for (;;) text += text", "memory"],
  ])("are censored for %s", async (code, cap) => {
    await expect(open({}, { instruction_budget: 1_000_000 }).execute(code)).rejects.toMatchObject({
      censor: { ending: "resource", reason: expect.stringContaining(cap) },
    });
  });

  it("meet their budget at the same instruction every time", async () => {
    const rowsWritten = async () => {
      const world = open({}, { instruction_budget: 200_000 });
      await world.execute("for (let i = 0; ; i++) if (i % 500 === 0) apis.supervisor.complete_task()").catch(() => {});
      return JSON.stringify(world.snapshot()).split("completed_at").length;
    };
    const counts = [await rowsWritten(), await rowsWritten()];
    expect(counts[0]).toBeGreaterThan(50);
    expect(counts[1]).toBe(counts[0]);
  });
});

describe("oracles", () => {
  it("fail every task when nothing was done", async () => {
    expect(new Set(scripts().map((script) => script.family))).toEqual(new Set(ORACLES.keys()));
    for (const { task } of scripts().filter(({ id }) => id.endsWith("-1"))) {
      const world = open(task);
      world.call("supervisor.complete_task", {});
      expect(await world.verdict(), String(task.kind)).toMatchObject({ success: false });
    }
  });

  it("give no verdict for an unknown kind of task", async () => {
    expect(await open({ kind: "constructor" }).verdict()).toEqual({ unknown: "no task is of the kind constructor" });
  });

  it("leave an app bound to its input only when they run in process", async () => {
    const world = open({ kind: "pay", role: "coach", cents: 100 });
    const token = logIn(world, "payments");
    world.call("payments.send_money", { ...token, to: "coach@town.invalid", cents: 100 });
    const verdict = await world.verdict();
    expect(world.call("payments.show_account", token)).toMatchObject({ cents: 49_900 });
    expect(await world.invoke("oracle", {})).toEqual(verdict);
    expect(world.call("payments.show_account", token)).toMatchObject({ cents: 50_000 });
  });
});

it.each([
  [{}, { tokens: "fresh" }, "the setting tokens must be drawn or unique, not fresh"],
  [{}, { instruction_budget: "many" }, "instruction_budget must be a positive integer"],
  [{ now: "2024-03-04 09:00" }, {}, '"now" must be like'],
])("refuses the task %j with settings %j", (task, settings, message) => {
  expect(() => open(task, settings)).toThrow(message);
});
