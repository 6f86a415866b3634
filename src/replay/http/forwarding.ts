/** Passes a tool's requests on to the real servers, and keeps each exchange. */
import { lookup } from "node:dns/promises";
import { on, once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { Agent, type IncomingMessage, request as send } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { bodyOf, connectionTo, type Exchange, type Failure, type HttpRequest } from "../../core/http/exchange.js";
import { codeOf, messageOf } from "../../support/errors.js";
import { checkLimit } from "../../support/input-limits.js";
import { decompressed } from "./compression.js";
import { type Address, breakOff, type Call, type Line, type Outlet, pairsOf, sendHead, type Trust } from "./outlet.js";

/** Each request waits this long, so that those which a tool makes side by side are seen to overlap. */
const DELAY_MS = 50;
const CONNECT_MS = 15_000;
const MOST_CHUNKS = 1000;

function failureOf(stage: Failure["stage"], error: unknown): Failure {
  const isLookup = (error as NodeJS.ErrnoException).syscall === "getaddrinfo";
  return { stage: isLookup ? "lookup" : stage, code: codeOf(error) ?? "EIO", message: messageOf(error) };
}

function usualAuthorities(): string[] {
  const { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE = "/etc/ssl/certs/ca-certificates.crt" } = process.env;
  const files = [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE].flatMap((path) => (path && existsSync(path) ? [path] : []));
  return [...tls.rootCertificates, ...files.map((path) => readFileSync(path, "latin1"))];
}

/** Reading a list of authorities is slow, and a tool gives the same one for every connection. */
const contexts = new Map<string, tls.SecureContext>();

function contextFor({ usual, ca, cert, key, passphrase }: Trust): tls.SecureContext {
  const name = JSON.stringify([usual, ca, cert, key]);
  const context =
    contexts.get(name) ??
    tls.createSecureContext({ ca: usual ? [...usualAuthorities(), ...ca] : ca, cert, key, passphrase });
  contexts.set(name, context);
  return context;
}

function secured(socket: Socket, { host }: Address, trust: Trust): tls.TLSSocket {
  const { servername = host, verify, checkName } = trust;
  return tls.connect({
    socket,
    host: servername,
    servername: isIP(servername) ? undefined : servername,
    secureContext: contextFor(trust),
    rejectUnauthorized: verify,
    ...(!checkName && { checkServerIdentity: () => undefined }),
  });
}

export class Forwarding implements Outlet {
  private exchanges: Exchange[] = [];
  private readonly underWay = new Set<Exchange>();

  /** The exchanges that began since the last call, not masked. One that is still under way is filled in as it ends. */
  take(): Exchange[] {
    const { exchanges } = this;
    this.exchanges = [];
    this.underWay.clear();
    return exchanges;
  }

  async lookup(address: Address): Promise<Failure | undefined> {
    return this.reach("lookup", address, () => lookup(address.host));
  }

  async connect(address: Address): Promise<Failure | Line> {
    let first: Socket | undefined;
    let trust: Trust | undefined;
    const failure = await this.reach("connect", address, () => {
      const socket = connect({ ...address, timeout: CONNECT_MS }).on("error", () => {});
      const timedOut = Object.assign(new Error("connect ETIMEDOUT"), { code: "ETIMEDOUT" });
      first = socket.once("timeout", () => socket.destroy(timedOut));
      return once(socket, "connect").then(() => socket.setTimeout(0));
    });
    if (failure) return failure;
    const agent = new Agent({ keepAlive: true });
    // The server may close its end between two requests, of which the tool learns nothing.
    agent.createConnection = () => {
      const waiting = first?.writable ? first : undefined;
      first = undefined;
      return waiting ?? (trust ? secured(connect(address), address, trust) : connect(address));
    };
    return {
      secure: (given) =>
        this.reach("tls", address, () => {
          trust = given;
          first = secured(first ?? connect(address), address, given).on("error", () => {});
          return once(first, "secureConnect");
        }),
      serve: (call) => this.forward(call, agent),
      close: () => {
        first?.destroy();
        agent.destroy();
      },
    };
  }

  private begin(request: HttpRequest): Exchange {
    const exchange = { request, started: new Date().toISOString(), milliseconds: 0 };
    this.exchanges.push(exchange);
    return exchange;
  }

  private async reach(stage: Failure["stage"], { host, port }: Address, attempt: () => Promise<unknown>) {
    try {
      await attempt();
      return undefined;
    } catch (error) {
      const failure = failureOf(stage, error);
      // Which of several connections fails first is chance, so their order never counts.
      Object.assign(this.begin(connectionTo(host, port)), { failure, concurrent: true });
      return failure;
    }
  }

  private async forward({ request, target, bytes, reply }: Call, agent: Agent): Promise<void> {
    const exchange = Object.assign(this.begin(request), { abandoned: true });
    this.underWay.add(exchange);
    if (this.underWay.size > 1) for (const each of this.underWay) each.concurrent = true;
    await sleep(DELAY_MS);
    const headers = request.headers.filter(([name]) => name.toLowerCase() !== "expect").flat();
    const outgoing = send({ agent, method: request.method, path: target, headers, maxHeaderSize: 2 ** 20 });
    let toolLeft = false;
    const leave = () => {
      toolLeft = !reply.writableEnded;
      if (toolLeft) outgoing.destroy();
    };
    outgoing.on("error", () => {});
    if (reply.closed) outgoing.once("finish", leave);
    else reply.once("close", leave);
    const parts: Buffer[] = [];
    let incoming: IncomingMessage | undefined;
    let size = 0;
    let failure: Failure | undefined;
    try {
      [incoming] = (await once(outgoing.end(bytes), "response")) as [IncomingMessage];
      sendHead(reply, headOf(incoming));
      reply.flushHeaders();
      for await (const [part] of on(incoming, "data", { close: ["end"] })) {
        size += part.length;
        checkLimit("output", size, "the reply is over");
        parts.push(part);
        reply.write(part);
      }
    } catch (error) {
      if (!codeOf(error)) throw error;
      if (!toolLeft) failure = failureOf("reply", error);
    } finally {
      this.underWay.delete(exchange);
    }
    const milliseconds = Date.now() - Date.parse(exchange.started);
    const abandoned = !failure && !incoming?.complete;
    if (incoming) {
      const head = headOf(incoming);
      const isStream = !incoming.headers["content-length"] && !incoming.headers["content-encoding"];
      const chunks =
        isStream && parts.length > 1 && parts.length <= MOST_CHUNKS ? parts.map(({ length }) => length) : undefined;
      exchange.response = { ...head, body: bodyOf(decompressed(head.headers, Buffer.concat(parts))), chunks };
    }
    Object.assign(exchange, { milliseconds, failure, abandoned: abandoned || undefined });
    if (failure) breakOff(reply);
    else reply.end();
  }
}

function headOf({ statusCode = 0, statusMessage = "", rawHeaders }: IncomingMessage) {
  return { status: statusCode, statusText: statusMessage, headers: pairsOf(rawHeaders) };
}
