/** MCP has no standard log. This reads JSON-RPC messages wherever the logs in use put them. */

import {
  type ArchiveFile,
  type Format,
  isJsonObject,
  type Json,
  type JsonRecord,
  McpSession,
  memberOf,
  type ReadItem,
  stringAt,
  stringifyJson,
  tryParseJson,
} from "../../plugin.js";
import { orUnreadable, type Run, RunBuilder } from "./runs.js";

const WRAPPERS = ["interactions", "request", "response", "message", "parsed_body", "body", "string", "data", "payload"];
const MCP_METHOD = /\\?"method\\?"\s*:\s*\\?"(initialize|tools\\*\/(call|list))\\?"/;
/** A message in a text log, which follows an event stream's `data:`, an arrow or Claude Desktop's prefix. */
const LOGGED_MESSAGE = /^(?:data:|[<>-]+|.{0,200}?Message from (?:client|server):)\s*([[{].*)/s;

function isMessage(value: Json): boolean {
  if (!isJsonObject(value)) return false;
  return (
    "jsonrpc" in value || value.method === "tools/call" || ("id" in value && ("result" in value || "error" in value))
  );
}

/** Finds the messages in a batch, a request and response pair, a logger's envelope, an HTTP body or an event stream. */
function* messagesIn(value: Json | undefined, depth = 0): Generator<Json> {
  if (value === undefined || depth > 8) return;
  if (isMessage(value)) yield value;
  else if (Array.isArray(value)) for (const item of value) yield* messagesIn(item, depth + 1);
  else if (isJsonObject(value)) for (const key of WRAPPERS) yield* messagesIn(value[key], depth + 1);
  else if (typeof value === "string") {
    const texts = /^\s*[[{]/.test(value) ? [value] : value.split("\n").map((line) => /^data:(.*)/s.exec(line)?.[1]);
    for (const text of texts) yield* messagesIn(tryParseJson(text ?? ""), depth + 1);
  }
}

/** The messages of a log that is not JSON throughout. */
async function* textRecords(file: ArchiveFile): AsyncGenerator<JsonRecord> {
  for await (const { text, line, error } of file.lines()) {
    const json = text.startsWith("{") ? text : LOGGED_MESSAGE.exec(text)?.[1];
    if (json === undefined) continue;
    const value = tryParseJson(json.replace(/ \{ metadata: undefined \}\s*$/, ""));
    if (error) yield { line, error };
    else yield value === undefined ? { line, error: `line ${line}: the message is not whole JSON` } : { line, value };
  }
}

/** Tells where a connection starts. From 2026-07-28 there is no `initialize`, but a client numbers its requests anew. */
class Connections {
  private readonly usedIds = new Set<string>();

  opensOne(message: Json): boolean {
    const method = stringAt(message, "method");
    const id = memberOf(message, "id");
    const isStateless = memberOf(message, "params", "_meta", "io.modelcontextprotocol/protocolVersion") !== undefined;
    const key = id !== undefined && (isStateless || method === "server/discover") ? stringifyJson(id) : undefined;
    // A client that gives all its requests one id shows nothing by repeating it.
    const startsAnew =
      key !== undefined && this.usedIds.has(key) && (this.usedIds.size > 1 || method === "server/discover");
    const opens = method === "initialize" || startsAnew;
    if (opens) this.usedIds.clear();
    if (key !== undefined) this.usedIds.add(key);
    return opens;
  }
}

async function* readMcpLog(file: ArchiveFile): AsyncGenerator<ReadItem> {
  const builder = new RunBuilder(file, false);
  let session = new McpSession();
  let lostLine: Pick<Run, "gap" | "gapAfter"> | undefined;
  const connections = new Connections();
  let [runs, idle] = [0, 0];
  const finish = (evenIfIdle = false) =>
    orUnreadable(`session ${runs + 1}`, () => {
      const id = String(++runs);
      const paired = session.take();
      if (paired.steps.length + paired.orphans > 0 || evenIfIdle) {
        return builder.trace({ id, ...lostLine, settings: session.settings, ...paired });
      }
      runs--;
      idle++;
      return undefined;
    });
  const isJson = /^\s*(\{|\[\s*[[{\]])/.test(await file.head());
  for await (const record of isJson ? file.records() : textRecords(file)) {
    if ("error" in record) {
      lostLine ??= { gap: `line ${record.line} of the log is unreadable`, gapAfter: session.calls };
      yield { unreadable: record.error };
      continue;
    }
    for (const message of messagesIn(record.value)) {
      if (connections.opensOne(message)) {
        yield* finish();
        [session, lostLine] = [new McpSession(), undefined];
      }
      session.add(message);
    }
  }
  yield* finish(runs === 0 && (idle > 0 || !lostLine));
  yield* builder.warnings();
}

export const mcpFormat: Format = {
  name: "mcp",
  description: "MCP's JSON-RPC messages: one a line, in request and response pairs, or in an event stream",
  async detect(file) {
    const [first, head] = [await file.first(), await file.head()];
    const methods = [...messagesIn(first)].map((message) => stringAt(message, "method") ?? "");
    if (methods.some((method) => /^(initialize$|(tools|notifications|server)\/)/.test(method))) return "archive";
    // Text that only quotes a message, such as a manual or a chat about MCP, is no log.
    if (/\.(md|html?|[cm]?[jt]s|py|ya?ml)$/.test(file.name)) return undefined;
    const opensWithMessage = (line: string) =>
      /^\{.{0,200}?[^\\]"jsonrpc"|^\{"jsonrpc"/.test(LOGGED_MESSAGE.exec(line)?.[1] ?? line);
    return MCP_METHOD.test(head) && head.split("\n").some(opensWithMessage) ? "archive" : undefined;
  },
  read: readMcpLog,
};
