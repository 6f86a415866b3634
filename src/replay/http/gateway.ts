/**
 * Where a host's connections end. The host diverts each to a socket file here, and leaves out TLS. So the tool's own
 * client still follows redirects, keeps cookies and decompresses, and Node's server reads what it sends.
 */
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { z } from "zod";
import { bodyOf, connectionTo, type Failure } from "../../core/http/exchange.js";
import { InputError, messageOf } from "../../support/errors.js";
import { checkLimit } from "../../support/input-limits.js";
import { Scratch } from "../scratch.js";
import { decompressed } from "./compression.js";
import { type Address, type Line, type Outlet, pairsOf, trust } from "./outlet.js";

const LONGEST_SOCKET_PATH = 100;
const LONGEST_LINE = 8e6;
/** A client that waits for the server to speak first is not speaking HTTP. */
const SILENCE_MS = 5000;
/** Python turns to TLS on an open connection, and says so in a line that starts with this byte. */
const TLS_FOLLOWS = 1;

const question = z.object({
  op: z.enum(["lookup", "connect"]),
  host: z.string(),
  port: z.int(),
  tls: trust.optional(),
});

/** `own` means that the environment itself listens there. `socket` is the name of the file to connect to. */
type Answer = { failure?: Failure; own?: true; socket?: string };

interface Connection {
  /** `HOST:PORT`. */
  server: string;
  line: Line;
  secure: boolean;
}

async function readLine(socket: Socket): Promise<unknown> {
  let text = "";
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    text += chunk;
    if (text.endsWith("\n") || text.length > LONGEST_LINE) break;
  }
  return JSON.parse(text);
}

export class Gateway {
  private readonly scratch = new Scratch();
  readonly folder = this.scratch.root;
  private readonly http = createHttpServer({ maxHeaderSize: 2 ** 20, requireHostHeader: false });
  private readonly listeners = new Set<Server>();
  /** Those of this attempt, open or closed. */
  private readonly connections = new Map<Socket, Connection>();
  /** Whether a request came, for each server that was connected to. */
  private readonly spokeHttp = new Map<string, boolean>();
  private uncovered: string | undefined;
  private opened = 0;
  /** How many questions and requests have come, and how many of them are not answered yet. */
  readonly activity = { begun: 0, pending: 0 };

  /** `isOwn` says whether the environment itself listens at an address. */
  constructor(
    private readonly outlet: Outlet,
    private readonly isOwn: (address: Address) => boolean,
  ) {
    if (Buffer.byteLength(this.folder) + 8 > LONGEST_SOCKET_PATH) {
      this.scratch.remove();
      throw new InputError(`--http needs a temporary folder with a shorter path than ${this.folder}. Set TMPDIR.`);
    }
    const refuse = (what: string) => (_: unknown, socket: Socket) => this.refuse(socket, what);
    this.http
      .on("request", (request, reply) => {
        const { socket } = request;
        this.count(this.serve(request, reply)).catch((error) =>
          this.refuse(socket, `an exchange that cannot be kept (${messageOf(error)})`),
        );
      })
      .on("upgrade", refuse("a WebSocket or another upgrade"))
      .on("connect", refuse("a tunnel through a proxy"))
      .on("clientError", (error: NodeJS.ErrnoException, socket: Socket) => {
        if (error.code?.startsWith("HPE_")) this.refuse(socket, "a protocol other than HTTP/1");
        else socket.destroy();
      });
    this.listen("ask", (socket) => this.count(this.answer(socket)).catch(() => socket.destroy()));
  }

  /** What the environment did since the last call that can be neither recorded nor replayed, if anything. */
  takeUncovered(): string | undefined {
    const silent = [...this.spokeHttp].find(([, spoke]) => !spoke)?.[0];
    const uncovered = this.uncovered ?? (silent && `a connection without an HTTP request, to ${silent}`);
    if (silent) this.spokeHttp.delete(silent);
    this.uncovered = undefined;
    return uncovered;
  }

  /** Ends every connection of an attempt. */
  reset(): void {
    for (const socket of this.connections.keys()) socket.destroy();
    this.connections.clear();
    this.spokeHttp.clear();
    this.uncovered = undefined;
  }

  close(): void {
    this.reset();
    for (const listener of this.listeners) listener.close();
    this.scratch.remove();
  }

  private count(work: Promise<void>): Promise<void> {
    this.activity.begun++;
    this.activity.pending++;
    return work.finally(() => this.activity.pending--);
  }

  private listen(name: string, accept: (socket: Socket) => void): Server {
    const listener = createServer((socket) => accept(socket.on("error", () => {})));
    this.listeners.add(listener);
    listener.on("close", () => this.listeners.delete(listener));
    listener.on("error", (error) => {
      this.uncovered ??= `more connections than could be served (${error.message})`;
    });
    return listener.listen(join(this.folder, name)).unref();
  }

  private refuse(socket: Socket, what: string): void {
    const connection = this.connections.get(socket);
    if (connection) this.uncovered ??= `${what}, to ${connection.server}`;
    socket.destroy();
  }

  private async answer(socket: Socket): Promise<void> {
    const { op, tls, ...address } = question.parse(await readLine(socket));
    let answer: Answer;
    if (this.isOwn(address)) answer = { own: true };
    else if (op === "lookup") answer = { failure: await this.outlet.lookup(address) };
    else answer = await this.connect(address, tls);
    socket.end(`${JSON.stringify(answer)}\n`);
  }

  private async connect(address: Address, tls?: z.infer<typeof trust>): Promise<Answer> {
    const line = await this.outlet.connect(address);
    if ("stage" in line) return { failure: line };
    const failure = tls && (await line.secure(tls));
    if (failure) return { failure };
    const server = connectionTo(address.host, address.port).url.slice("tcp://".length);
    if (!this.spokeHttp.has(server)) this.spokeHttp.set(server, false);
    const name = String(++this.opened);
    const listener = this.listen(name, (socket) => {
      listener.close();
      this.accept(socket, { server, line, secure: Boolean(tls) }).catch(() => socket.destroy());
    });
    return { socket: name };
  }

  private async accept(socket: Socket, connection: Connection): Promise<void> {
    this.connections.set(socket, connection);
    const silence = setTimeout(() => this.spokeHttp.get(connection.server) || socket.destroy(), SILENCE_MS).unref();
    socket.on("close", () => {
      clearTimeout(silence);
      connection.line.close();
    });
    await once(socket, "readable");
    const first: Buffer | null = socket.read(1);
    if (first?.[0] === TLS_FOLLOWS) {
      const failure = await connection.line.secure(trust.parse(await readLine(socket)));
      socket.write(`${JSON.stringify({ failure })}\n`);
      connection.secure = true;
      if (failure) return void this.spokeHttp.set(connection.server, true);
      await once(socket, "readable");
    } else if (first) {
      socket.unshift(first);
    }
    clearTimeout(silence);
    this.http.emit("connection", socket);
    socket.resume();
  }

  private async serve(incoming: IncomingMessage, reply: ServerResponse): Promise<void> {
    const connection = this.connections.get(incoming.socket);
    if (!connection) return;
    const { server, secure, line } = connection;
    this.spokeHttp.set(server, true);
    const parts: Buffer[] = [];
    let size = 0;
    for await (const part of incoming.iterator({ destroyOnReturn: false })) {
      size += part.length;
      checkLimit("output", size, "the request is over");
      parts.push(part);
    }
    const { method = "GET", url: target = "/" } = incoming;
    const [headers, bytes] = [pairsOf(incoming.rawHeaders), Buffer.concat(parts)];
    // A request to a proxy names the whole URL.
    const url = URL.canParse(target) ? target : new URL(`http${secure ? "s" : ""}://${server}`).origin + target;
    if (!URL.canParse(url)) throw new Error("the request names no URL");
    const request = { method, url, headers, body: bodyOf(decompressed(headers, bytes)) };
    await line.serve({ request, target, bytes, reply });
  }
}
