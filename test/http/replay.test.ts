import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { cliPath, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { type Api, auditFromHar, type Call, chatLog, ISSUED, RECORD, startApi } from "./support.js";

const KEY = "desk-5c1d9e7a3b";
const ENV = ["--env", "desk.py"];
const WAYS = ["websocket", "grpc", "program", "silent"];
const RUNS: Record<string, Call[]> = {
  refund: [
    ["refund", { order: 7, amount: 5 }, "ok"],
    ["book", {}, "ok"],
  ],
  count: [["count", {}, "[1, 2]"]],
  book: [["book", {}, "ok"]],
  survey: [["survey", { names: ["a", "b", "c"] }, '["a", "b", "c"]']],
  login: [["login", {}, '["ada", "page-0123456789abcdef"]']],
  shown: [["login", { show: true }, `["ada", "${ISSUED.token}"]`]],
  ...Object.fromEntries(WAYS.map((way) => [way, [["stray", { way }, "ok"]]])),
};

describe.skipIf(!hasPython || !hasSandbox)("--http (needs Python and bubblewrap)", () => {
  let api: Api;
  let source: string;
  let har: string;
  let recorded: Awaited<ReturnType<typeof auditFromHar>>["checks"];
  const desk = (edits: [string, string][] = [], runs = RUNS) => {
    for (const [was] of edits) expect(source).toContain(was);
    const code = edits.reduce((text, [was, now]) => text.replace(was, now), source);
    return tempFolder({ "desk.py": code, "runs.jsonl": chatLog(runs), ...(har && { "api.har": har }) });
  };

  beforeAll(async () => {
    api = await startApi();
    source = readFileSync(join(import.meta.dirname, "desk.py"), "utf8").replace("THE_API", api.http);
    const cwd = desk();
    const args = [...ENV, ...RECORD, "--pass-env", "DESK_API_KEY"];
    recorded = (await auditFromHar(cwd, args, { DESK_API_KEY: KEY })).checks;
    har = readFileSync(join(cwd, "api.har"), "utf8");
  });
  afterAll(() => api.stop());

  it("answers repeated requests in order, and leaves unknown what it does not cover", () => {
    for (const name of ["refund", "count", "book", "survey", "login"]) {
      expect(recorded[name], name).toMatchObject({ output: "match", requests: "match" });
    }
    for (const name of WAYS) expect(recorded[name], name).toMatchObject({ output: "unknown", requests: "unknown" });
    expect(recorded.shown).toMatchObject({ output: "unknown", requests: "match" });
  });

  it("writes each exchange with its run and step, and no credential", () => {
    const { log } = JSON.parse(har);
    expect(log.entries.find(({ request }) => request.url.endsWith("/refunds/7"))).toMatchObject({
      pageref: "runs/refund",
      _step: 1,
      request: { method: "POST", postData: { text: '{"amount": 5, "currency": "EUR"}' } },
      response: { status: 200 },
    });
    for (const secret of [KEY, "hunter2", "from-the-jar", ...Object.values(ISSUED)]) expect(har).not.toContain(secret);
  });

  it("tells a changed request from a changed order of concurrent ones, and needs no key and no server", async () => {
    const cwd = desk(
      [
        ['{"amount": amount, "currency": "EUR"}', '{"amount": amount * 100, "currency": "USD"}'],
        ['("/hold", "/confirm")', '("/confirm", "/hold")'],
        ["ThreadPoolExecutor()", "ThreadPoolExecutor(1)"],
        ["{}), names)", "{}), names[::-1])"],
      ],
      { ...RUNS, count: [["count", { again: true }, "[1, 2]"]], unseen: RUNS.book },
    );
    const { connections } = api.seen;
    const { checks, out } = await auditFromHar(cwd, [...ENV, "--control", "N", "--allow-network"]);
    expect(api.seen.connections).toBe(connections);
    expect(checks).toMatchObject({
      refund: { requests: "difference", output: "unknown", repeatable: "unknown" },
      book: { requests: "difference", output: "match" },
      survey: { requests: "match", output: "match" },
      login: { requests: "match", output: "match" },
      count: { requests: "unknown", output: "unknown" },
      unseen: { requests: "unknown", output: "unknown" },
    });
    const { stdout } = await samerun(["show", out, "refund"]);
    expect(stdout).toContain("body/amount, body/currency");
  });

  it("makes check fail on a wrong URL, amount or method, although the tool still says ok", async () => {
    const cwd = desk([], { refund: RUNS.refund });
    const check = async (...args: string[]) =>
      samerun(["check", "runs.jsonl", ...ENV, "--http", "api.har", ...args], { cwd });
    expect((await check("--update")).code).toBe(0);
    expect((await check()).code).toBe(0);
    for (const [was, now, field] of [
      ["/refunds/", "/refund/", "url"],
      ['"amount": amount,', '"amount": -amount,', "body/amount"],
      ["dict(headers))", 'dict(headers), method="PUT")', "method"],
    ]) {
      writeFileSync(join(cwd, "desk.py"), source.replace(was, now));
      const { code, stdout } = await check();
      expect([code, stdout]).toEqual([1, expect.stringContaining(field)]);
    }
    // Code that agrees with the baseline, and not with the HAR file, was not seen to its end.
    writeFileSync(join(cwd, "desk.py"), source);
    writeFileSync(join(cwd, "api.har"), har.replaceAll("/confirm", "/other"));
    expect((await check()).code).toBe(3);
  });

  it("lets record save the exchanges too, beside those that the file has", async () => {
    const cwd = desk();
    writeFileSync(join(cwd, "calls.jsonl"), jsonLines([{ id: "new", calls: [{ tool: "book", arguments: {} }] }]));
    const made = await samerun(["record", "calls.jsonl", ...ENV, "--http", "api.har", ...RECORD], { cwd });
    expect([made.code, made.stderr]).toEqual([0, expect.stringContaining("The requests are real")]);
    const { checks } = await auditFromHar(cwd, ["recorded", ...ENV, "--case", "new", "--case", "count"]);
    const matching = { output: "match", requests: "match" };
    expect(checks).toMatchObject({ new: matching, count: matching });
  });

  it("sends nothing without --allow-network, and leaves the old file whole when it is killed", async () => {
    const cwd = desk([['"/hold"', '"/hang"']], { refund: RUNS.refund });
    const args = ["audit", "runs.jsonl", ...ENV, "--http", "api.har", "--record-http"];
    const { connections } = api.seen;
    expect(await samerun(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("--allow-network") });
    expect(api.seen.connections).toBe(connections);
    const child = spawn(process.execPath, [cliPath, ...args, "--allow-network"], { cwd, stdio: "ignore" });
    await vi.waitFor(() => expect(api.seen.requests).toContain("POST /hang"), 120_000);
    child.kill("SIGKILL");
    await once(child, "close");
    expect(readFileSync(join(cwd, "api.har"), "utf8")).toBe(har);
    expect(readdirSync(cwd).filter((name) => name.includes("har"))).toEqual(["api.har"]);
  });
});
