import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { projectRoot, shared, tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";
import { pythonForScript } from "../helpers/python.js";
import { replaysOffline } from "../http/every-client.js";
import { type Api, auditFromHar, type Call, chatLog, RECORD, startApi } from "../http/support.js";

const MATCHING = { output: "match", requests: "match" };
const edit = (path: string, was: string | RegExp, now: string) => {
  expect(readFileSync(path, "utf8").replace(was, now)).not.toBe(readFileSync(path, "utf8"));
  writeFileSync(path, readFileSync(path, "utf8").replace(was, now));
};

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.stop());

function project(file: string, runs: Record<string, Call[]>, origin = api.http) {
  const code = readFileSync(join(projectRoot, "test/http", file), "utf8").replace("THE_API", origin);
  const log = chatLog(runs).replaceAll('"messages"', '"verdict":{"success":true},"messages"');
  return tempFolder({ [file]: code, "runs.jsonl": log, "cert.pem": api.certificate });
}

it("replays Python's clients, with and without TLS", async () => {
  const packages = ["requests==2.34.2", "httpx==0.29.0", "aiohttp==3.14.5", "brotli==1.2.1"];
  const python = await pythonForScript(packages, { withDependencies: true });
  const clients = ["urllib", "requests", "httpx", "async_httpx", "aiohttp"];
  await replaysOffline(api, "clients.py", python, clients, ["--python", python]);
});

describe.skipIf(!hasSandbox)("--http (needs bubblewrap)", () => {
  it("serves an import, a constructor, a verdict, and requests that outlast their step", async () => {
    const outputs = {
      started: '["catalog","session"]',
      pay: "ok",
      notify: "ok",
      upload: "scans",
      together: '["a","b","c"]',
      firstEvents: "data: 1\n\ndata: 2\n\ndata: 3",
      ownServer: "mine",
    };
    const calls = Object.entries(outputs).map(([tool, output]): Call => [tool, {}, output]);
    const cwd = project("shop.mjs", { all: calls, reversed: calls.toReversed(), grpc: [["grpc", {}, "ok"]] });
    const args = ["--env", "shop.mjs", "--control", "N,H"];
    const { checks, out } = await auditFromHar(cwd, [...args, ...RECORD]);
    const whole = { ...MATCHING, verdict: "match", repeatable: "match" };
    expect(checks).toMatchObject({ all: whole, reversed: whole, grpc: { output: "unknown", requests: "unknown" } });
    expect((await samerun(["verify", out], { cwd })).code).toBe(0);

    // The recorded server had been paid. Its word on that is no verdict on code that does not pay.
    edit(join(cwd, "shop.mjs"), /await get\("\/payments".*/, "");
    expect((await auditFromHar(cwd, args)).checks.all).toMatchObject({ requests: "difference", verdict: "unknown" });
  });

  it("serves the tools of an MCP server", async () => {
    const server = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
      const server = new McpServer({ name: "carrier", version: "1" });
      server.registerTool("track", {}, async () => {
        const { route } = await (await fetch("${api.http}/track")).json();
        return { content: [{ type: "text", text: route }] };
      });
      await server.connect(new StdioServerTransport());`;
    const cwd = tempFolder({ "server.mjs": server, "runs.jsonl": chatLog({ where: [["track", {}, "track"]] }) });
    symlinkSync(join(projectRoot, "node_modules"), join(cwd, "node_modules"));
    const args = ["--mcp", "node server.mjs"];
    expect((await auditFromHar(cwd, [...args, ...RECORD])).checks.where).toMatchObject(MATCHING);
    edit(join(cwd, "server.mjs"), "/track", "/trace");
    expect((await auditFromHar(cwd, args)).checks.where).toMatchObject({ requests: "difference", output: "unknown" });
  });

  it("keeps a connection from one step to the next, and replays a named server and a refused certificate", async () => {
    const calls: Call[] = [
      ["get", { path: "/count" }, '{"count":1}'],
      ["get", { path: "/count" }, '{"count":2}'],
    ];
    const cwd = project("kept.py", { kept: calls, distrusting: [["distrust", {}, "refused"]] }, api.https);
    const { connections } = api.seen;
    const expected = { kept: MATCHING, distrusting: MATCHING };
    expect((await auditFromHar(cwd, ["--env", "kept.py", ...RECORD])).checks).toMatchObject(expected);
    expect(api.seen.connections).toBe(connections + 2);
    for (const file of ["kept.py", "api.har"]) edit(join(cwd, file), /localhost/g, "api.test");
    expect((await auditFromHar(cwd, ["--env", "kept.py"])).checks).toMatchObject(expected);
  });
});

describe.skipIf(!shared || !hasSandbox)("the support desk's carrier (needs SAMERUN_ARCHIVES and bubblewrap)", () => {
  const desks = [
    { folder: "langgraph", tools: "tools.py", env: "env.py" },
    { folder: "openai-agents", tools: "tools.py", env: "env.py" },
    { folder: "pydantic-ai", tools: "tools.py", env: "env.py" },
    { folder: "vercel-ai", tools: "tools.ts", env: "env.ts" },
    { folder: "vercel-ai/v7", tools: "tools.ts", env: "env.ts" },
  ];

  async function install(cwd: string): Promise<string[]> {
    if (existsSync(join(cwd, "package.json"))) {
      await promisify(execFile)("npm", ["install", "--ignore-scripts", "--no-audit"], { cwd });
      // Its own copy would have to be compiled.
      rmSync(join(cwd, "node_modules/better-sqlite3"), { recursive: true });
      symlinkSync(join(projectRoot, "node_modules/better-sqlite3"), join(cwd, "node_modules/better-sqlite3"));
      return [];
    }
    return [
      "--python",
      await pythonForScript(readFileSync(join(cwd, "requirements.txt"), "utf8").match(/^\S+==\S+/gm)),
    ];
  }

  it.each(desks)("replays in $folder with its server stopped, and a changed URL or body fails check", async (desk) => {
    const cwd = tempFolder();
    cpSync(join(shared, "frameworks", desk.folder), cwd, { recursive: true });
    cpSync(join(cwd, "converted.jsonl"), join(cwd, "runs.jsonl"));
    const args = ["--env", desk.env, "--case", "where", ...(await install(cwd))];
    const carrier = createServer((request, reply) => {
      const tracking = request.url.split("/").at(-1);
      reply.end(JSON.stringify({ tracking, status: "in transit", hub: "Zürich", eta_days: 2 }));
    }).listen(0, "127.0.0.1");
    await once(carrier, "listening");
    const tools = join(cwd, desk.tools);
    edit(tools, "48731", String((carrier.address() as AddressInfo).port));
    await auditFromHar(cwd, [...args, ...RECORD]).finally(() => carrier.close());
    expect((await auditFromHar(cwd, args)).checks.where).toMatchObject(MATCHING);

    const check = (...more: string[]) =>
      samerun(["check", "runs.jsonl", "--http", "api.har", ...args, ...more], { cwd });
    expect(await check("--update")).toMatchObject({ code: 0 });
    expect(await check()).toMatchObject({ code: 0 });
    edit(tools, "/track/", "/trace/");
    expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("/trace/") });
    edit(tools, "/trace/", "/track/");
    if (desk.tools === "tools.py") edit(tools, /client\.get\((.*)\)/, 'client.request("GET", $1, content="rush")');
    else edit(tools, "}`)).json()", '}`, { method: "POST", body: "rush" })).json()');
    expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("rush") });
  });
});

describe.skipIf(!hasSandbox)("ids and times in requests (needs bubblewrap)", () => {
  const charges: Call[] = [5, 6, 7].map((amount) => ["charge", { amount }, "ok"]);

  it("are recovered under R, unless the log shows the original's", async () => {
    const shown: Call = ["charge", { amount: 5, show: true }, "6f1c0a52-8d3e-4b7a-9c21-5e8f7a6b4d30"];
    const cwd = project("desk.py", { charges, shown: [shown] });
    const { cases } = await auditJson(["runs.jsonl", "--env", "desk.py", "--http", "api.har", ...RECORD], { cwd });
    expect(cases[0].controls.N.checks).toMatchObject({ requests: "difference", output: "unknown" });
    expect(cases[0].controls.R.checks).toMatchObject(MATCHING);
    expect(cases[1].controls.R.checks).toMatchObject({ output: "unknown" });
  });

  it("do not fail check, which still sees a wrong amount and a key that is used twice", async () => {
    const cwd = project("desk.py", { charges });
    const check = (...more: string[]) =>
      samerun(["check", "runs.jsonl", "--env", "desk.py", "--http", "api.har", ...more], { cwd });
    for (const _ of ["first", "renewed"]) {
      expect(await check("--update", ...RECORD)).toMatchObject({ code: 0 });
      expect(await check()).toMatchObject({ code: 0 });
    }
    edit(join(cwd, "desk.py"), '{"amount": amount, "at"', '{"amount": amount + 1, "at"');
    expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("body/amount") });
    edit(join(cwd, "desk.py"), "amount + 1", "amount");
    edit(join(cwd, "desk.py"), "key = str(uuid.uuid4())", 'key = globals().setdefault("KEY", str(uuid.uuid4()))');
    expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("idempotency-key") });
  });
});
