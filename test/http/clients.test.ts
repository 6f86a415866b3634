import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { pythonForScript } from "../helpers/python.js";
import { type Api, auditFromHar, type Call, logRuns, RECORD, startApi } from "./support.js";

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => {
  api.stop();
  vi.unstubAllEnvs();
});

const PATHS = ["/plain?q=%C3%A9", "/redirect", "/zip/deflate", "/zip/br", "/stream", "/status/404", "/reset", "/cut"];

function callsOf(client: string): Call[] {
  const requests = [api.http, api.https].flatMap((origin) => [
    ...PATHS.map((path) => ({ url: origin + path })),
    { url: `${origin}/binary`, method: "POST", hex: "00ff80c3" },
    { url: `${origin}/plain`, method: "HEAD" },
  ]);
  return [...requests, { url: `${api.https}/hang`, timeout: 1 }, { url: api.closed }].map((args) => [client, args]);
}

async function replaysOffline(file: string, program: string, clients: string[], flags: string[] = []) {
  const cwd = tempFolder({ [file]: readFileSync(join(import.meta.dirname, file)), "cert.pem": api.certificate });
  symlinkSync(join(projectRoot, "node_modules"), join(cwd, "node_modules"));
  const env = { NODE_EXTRA_CA_CERTS: join(cwd, "cert.pem") };
  vi.stubEnv("NODE_EXTRA_CA_CERTS", env.NODE_EXTRA_CA_CERTS);
  const before = api.seen.requests.length;
  const logged = await logRuns(cwd, [program, file], { all: clients.flatMap(callsOf) });
  const original = api.seen.requests.splice(before);
  for (const name of clients) {
    const calls = logged.all.filter(([tool]) => tool === name);
    expect(calls.filter(([, , output]) => output.startsWith(`200 `)).length).toBeGreaterThanOrEqual(12);
  }

  const args = ["--env", file, ...flags, ...sandboxFlags];
  const { checks } = await auditFromHar(cwd, [...args, ...RECORD], env);
  // The server was asked once, although the same command went on to replay every run.
  expect(api.seen.requests.splice(before)).toEqual(original);
  expect(checks.all).toMatchObject({ output: "match", requests: "match" });
  return { cwd, args, checks };
}

describe("each client replays what it did against a real server, with and without TLS", () => {
  it("in JavaScript, where the server then sees nothing, even with the network allowed", async () => {
    const { cwd, args, checks } = await replaysOffline("clients.mjs", process.execPath, ["fetch", "http", "axios"]);
    const { connections } = api.seen;
    expect((await auditFromHar(cwd, [...args, "--allow-network"])).checks).toEqual(checks);
    expect(api.seen.connections).toBe(connections);
  }, 300_000);

  it.skipIf(!hasPython)(
    "in Python",
    async () => {
      const packages = ["requests==2.34.2", "httpx==0.29.0", "aiohttp==3.14.5", "brotli==1.2.1"];
      const python = await pythonForScript(packages, { withDependencies: true });
      const clients = ["urllib", "requests", "httpx", "async_httpx", "aiohttp"];
      await replaysOffline("clients.py", python, clients, ["--python", python]);
    },
    300_000,
  );
});
