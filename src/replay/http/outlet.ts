/** What stands behind the gateway: a recording, or the real servers. */
import type { ServerResponse } from "node:http";
import { z } from "zod";
import type { Failure, Headers, HttpRequest, HttpResponse } from "../../core/http/exchange.js";

/** The tool's own TLS settings. Certificates and keys are in PEM. */
export const trust = z.object({
  servername: z.string().optional(),
  verify: z.boolean(),
  checkName: z.boolean(),
  /** It trusts the usual authorities, besides those in `ca`. */
  usual: z.boolean(),
  ca: z.array(z.string()),
  cert: z.string().optional(),
  key: z.string().optional(),
  passphrase: z.string().optional(),
});

export type Trust = z.infer<typeof trust>;

export interface Address {
  host: string;
  port: number;
}

export interface Call {
  /** Not masked. */
  request: HttpRequest;
  /** The request's path and body as they were sent. */
  target: string;
  bytes: Buffer;
  reply: ServerResponse;
}

/** One connection of a tool. */
export interface Line {
  secure(trust: Trust): Promise<Failure | undefined>;
  /** Rejects if the exchange is of a kind that cannot be kept. */
  serve(call: Call): Promise<void>;
  close(): void;
}

export interface Outlet {
  lookup(address: Address): Promise<Failure | undefined>;
  connect(address: Address): Promise<Failure | Line>;
}

export function pairsOf(raw: string[]): Headers {
  return raw.flatMap((name, at): Headers => (at % 2 === 0 ? [[name, raw[at + 1] ?? ""]] : []));
}

/** Sends exactly these headers, and none that Node would add. */
export function sendHead(reply: ServerResponse, { status, statusText, headers }: Omit<HttpResponse, "body">): void {
  for (const name of ["date", "connection", "content-length", "transfer-encoding"]) reply.removeHeader(name);
  reply.writeHead(status, statusText, headers.flat());
}

/** Closes the connection in the middle of a reply, once what was written has left. */
export function breakOff(reply: ServerResponse): void {
  if (reply.headersSent) reply.flushHeaders();
  setImmediate(() => reply.socket?.destroySoon());
}
