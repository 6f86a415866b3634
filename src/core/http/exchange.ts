/** What a tool asked of an HTTP server, and what came back. Plain data, which is stored with a trace. */
import { isIPv6 } from "node:net";

/** In the order and spelling in which they were sent. */
export type Headers = [name: string, value: string][];

/** A body without its compression. Bytes that are not UTF-8 are in base64. */
export interface Body {
  text: string;
  base64?: true;
}

export interface HttpRequest {
  method: string;
  url: string;
  headers: Headers;
  body: Body;
}

export interface HttpResponse {
  status: number;
  statusText: string;
  headers: Headers;
  body: Body;
  /** The sizes of the pieces in which a streamed body came. */
  chunks?: number[];
}

/** The steps of reaching a server. `reply` is everything after the request was sent. */
export const STAGES = ["lookup", "connect", "tls", "reply"] as const;

export interface Failure {
  stage: (typeof STAGES)[number];
  /** As Node names it, such as ECONNREFUSED. */
  code: string;
  message: string;
}

/** A connection that failed before any request stands as the request `CONNECT tcp://HOST:PORT`. */
export interface Exchange {
  request: HttpRequest;
  /** With a failure, as much as came before it. */
  response?: HttpResponse;
  failure?: Failure;
  /** The tool stopped waiting while the server still kept the connection open. */
  abandoned?: true;
  /** Another request was under way at the same time. */
  concurrent?: true;
  /** It was made after its step, while the environment showed its state, gave its verdict or closed. */
  aside?: true;
  /** ISO 8601. */
  started: string;
  milliseconds: number;
}

/** The recorded exchanges of a step or a constructor, or why there are none. */
export type Answers = { exchanges: Exchange[] } | { unknown: string };

export const NO_ANSWERS: Answers = { exchanges: [] };

export function bodyOf(bytes: Buffer): Body {
  const text = bytes.toString();
  return Buffer.from(text).equals(bytes) ? { text } : { text: bytes.toString("base64"), base64: true };
}

export const bytesOf = ({ text, base64 }: Body) => Buffer.from(text, base64 ? "base64" : "utf8");

export function headerOf(headers: Headers, lowerCaseName: string): string | undefined {
  return headers.find(([name]) => name.toLowerCase() === lowerCaseName)?.[1];
}

export function connectionTo(host: string, port: number): HttpRequest {
  const url = `tcp://${isIPv6(host) ? `[${host.replace(/%.*/, "")}]` : encodeURIComponent(host)}:${port}`;
  return { method: "CONNECT", url, headers: [], body: { text: "" } };
}
