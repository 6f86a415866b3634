import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";

export const ISSUED = { token: "issued-7f3a9c1e5b2d4086", cookie: "cookie-91b7e3d05a6c48f2" };
const TEXT = "Zürich ".repeat(50);
const COMPRESS = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };

/** Requests to /meet are answered when three have come, so that they overlap however slow the machine is. */
const waiting: (() => void)[] = [];

async function answer(request: IncomingMessage, reply: ServerResponse, count: number) {
  const [, route, argument] = new URL(request.url, "http://api").pathname.split("/");
  const body = await buffer(request);
  const json = (value: unknown, headers = {}) =>
    reply.writeHead(200, { "Content-Type": "application/json", ...headers }).end(JSON.stringify(value));
  if (route === "redirect") reply.writeHead(302, { Location: "/zip/gzip" }).end();
  else if (route === "zip") reply.writeHead(200, { "Content-Encoding": argument }).end(COMPRESS[argument](TEXT));
  else if (route === "binary") reply.end(Buffer.concat([Buffer.from([0, 255, 254, 128]), body]));
  else if (route === "status") reply.writeHead(Number(argument), "As Asked").end("no");
  else if (route === "count") json({ count });
  else if (route === "meet") {
    waiting.push(() => json({ route: argument }));
    if (waiting.length === 3) for (const release of waiting.splice(0)) release();
  } else if (route === "reset") request.socket.destroy();
  else if (route === "hang") await once(reply, "close");
  else if (route === "cut") reply.writeHead(200, { "Content-Length": 99 }).write("half", () => request.socket.end());
  else if (route === "login") {
    json(
      { access_token: ISSUED.token, next_page_token: "page-0123456789abcdef" },
      { "Set-Cookie": `sid=${ISSUED.cookie}; Path=/` },
    );
  } else if (route === "whoami") json({ name: "ada", seen: request.headers.authorization });
  else if (route === "stream") {
    for (const piece of ["data: 1\n\n", "data: 2\n\n", "data: 3\n\n"]) {
      reply.write(piece);
      await sleep(5);
    }
    if (argument !== "endless") reply.end();
  } else json({ method: request.method, route, size: body.length });
}

/** A real API on the loopback interface, with and without TLS. `certificate` is what a client must trust. */
export async function startApi() {
  const folder = tempFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost".split(" ");
  const names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"];
  execFileSync("openssl", [...options, ...names, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const seen = { connections: 0, requests: [] as string[], counted: 0 };
  const handle = (request: IncomingMessage, reply: ServerResponse) => {
    seen.requests.push(`${request.method} ${request.url}`);
    void answer(request, reply, request.url === "/count" ? ++seen.counted : 0);
  };
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  const servers = [createServer(handle), createSecureServer(identity, handle), createServer()];
  const ports: number[] = [];
  for (const server of servers) {
    await once(server.on("connection", () => seen.connections++).listen(0, "127.0.0.1"), "listening");
    ports.push((server.address() as AddressInfo).port);
  }
  servers[2].close();
  return {
    seen,
    certificate: String(identity.cert),
    http: `http://127.0.0.1:${ports[0]}`,
    https: `https://localhost:${ports[1]}`,
    /** A port of ours on which nothing listens any more. */
    closed: `http://127.0.0.1:${ports[2]}`,
    stop: () => servers.map((server) => server.close().closeAllConnections()),
  };
}

export type Api = Awaited<ReturnType<typeof startApi>>;
export type Call = [tool: string, args: object, output?: string];

/** A log in OpenAI's chat format. */
export function chatLog(runs: Record<string, Call[]>): string {
  const messagesOf = ([name, args, content]: Call, id: number) => [
    {
      role: "assistant",
      tool_calls: [{ id: `c${id}`, type: "function", function: { name, arguments: JSON.stringify(args) } }],
    },
    { role: "tool", tool_call_id: `c${id}`, content },
  ];
  return jsonLines(Object.entries(runs).map(([id, calls]) => ({ id, messages: calls.flatMap(messagesOf) })));
}

/** Writes runs.jsonl from a program that prints the outputs of the calls that it is given, with no part of samerun. */
export async function logRuns(cwd: string, [program, ...args]: string[], runs: Record<string, Call[]>) {
  const { stdout } = await promisify(execFile)(program, [...args, JSON.stringify(runs)], { cwd });
  writeFileSync(join(cwd, "runs.jsonl"), chatLog(JSON.parse(stdout)));
  return JSON.parse(stdout) as Record<string, Call[]>;
}

export const RECORD = ["--record-http", "--allow-network"];

/** The checks of each run, by the end of its id, when runs.jsonl is audited from api.har. */
export async function auditFromHar(cwd: string, args: string[], env = {}) {
  const once = args.includes("--control") ? [] : ["--control", "N", "--repeat", "1"];
  const { cases, out } = await auditJson(["runs.jsonl", "--http", "api.har", ...once, ...args], { cwd, env });
  const checks = cases.map(({ id, controls }) => [id.split("/").at(-1), Object.values(controls)[0].checks]);
  return { checks: Object.fromEntries(checks), out };
}
