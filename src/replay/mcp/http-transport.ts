/** The official Streamable HTTP transport, with each message passed through a `Wire` on its way. */
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createParser } from "eventsource-parser";
import type { Wire } from "./wire.js";

const NOISE = "sent something other than MCP";

/** Shows the wire each message of a body before the SDK reads it. */
function tap(wire: Wire, isStream: boolean): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  const events = createParser({
    // An event without data only gives a place to resume from.
    onEvent: ({ event = "message", data }) => event === "message" && data && wire.read(data, NOISE),
  });
  let whole = "";
  return new TransformStream({
    transform(chunk, controller) {
      const text = decoder.decode(chunk, { stream: true });
      if (isStream) events.feed(text);
      else whole += text;
      controller.enqueue(chunk);
    },
    flush() {
      if (whole) wire.read(whole, NOISE);
    },
  });
}

/** JSON-RPC's codes for an unknown tool, bad arguments and a failure inside. From 2026-07-28 they may set the status. */
const ERROR_OF_THE_CALL = /"code"\s*:\s*-3260[123]\b/;

export function httpTransport(url: string, wire: Wire, token: string | undefined): StreamableHTTPClientTransport {
  async function tapped(address: string | URL, init: RequestInit = {}): Promise<Response> {
    const body = typeof init.body === "string" ? wire.write(JSON.parse(init.body)) : init.body;
    const response = await fetch(address, { ...init, body });
    if (!response.ok) {
      const text = await response.clone().text();
      if (response.status < 500 && ERROR_OF_THE_CALL.test(text)) wire.read(text, NOISE);
      return response;
    }
    const type = response.headers.get("content-type") ?? "";
    const isStream = type.includes("text/event-stream");
    if (!response.body || response.status === 202 || !(isStream || type.includes("json"))) return response;
    return new Response(response.body.pipeThrough(tap(wire, isStream)), response);
  }
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  return new StreamableHTTPClientTransport(new URL(url), { fetch: tapped, requestInit: { headers } });
}
