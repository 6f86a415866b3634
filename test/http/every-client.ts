import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { type Api, auditFromHar, type Call, logRuns, RECORD } from "./support.js";

const PATHS = ["/plain?q=%C3%A9", "/redirect", "/zip/deflate", "/zip/br", "/stream", "/status/404", "/reset", "/cut"];

function callsOf(api: Api, client: string): Call[] {
  const requests = [api.http, api.https].flatMap((origin) => [
    ...PATHS.map((path) => ({ url: origin + path })),
    { url: `${origin}/binary`, method: "POST", hex: "00ff80c3" },
    { url: `${origin}/plain`, method: "HEAD" },
  ]);
  return [...requests, { url: `${api.https}/hang`, timeout: 1 }, { url: api.closed }].map((args) => [client, args]);
}

/** Logs the calls of each client without samerun, records them, and requires that they match. */
export async function replaysOffline(api: Api, file: string, program: string, clients: string[], flags: string[] = []) {
  const cwd = tempFolder({ [file]: readFileSync(join(import.meta.dirname, file)), "cert.pem": api.certificate });
  symlinkSync(join(projectRoot, "node_modules"), join(cwd, "node_modules"));
  const env = { NODE_EXTRA_CA_CERTS: join(cwd, "cert.pem") };
  vi.stubEnv("NODE_EXTRA_CA_CERTS", env.NODE_EXTRA_CA_CERTS);
  onTestFinished(() => void vi.unstubAllEnvs());
  const before = api.seen.requests.length;
  const logged = await logRuns(cwd, [program, file], { all: clients.flatMap((name) => callsOf(api, name)) });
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
