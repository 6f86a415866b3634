/** An MCP tool's reply as a step's output. Logs, the recording proxy and live servers all go through here. */

import { canonicalJson } from "../../../core/trace/canonical.js";
import { isJsonObject, type Json, stringifyJson } from "../../../core/trace/json.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import { sha256 } from "../../../support/hash.js";
import { listAt, memberOf, stringAt } from "../calls/events.js";

/** The setting by which a run says that its outputs include structured content. */
export const STRUCTURED_SETTING = "structured_content";

function textOfBlock(block: Json): string {
  const type = stringAt(block, "type");
  const text = type === "text" ? stringAt(block, "text") : undefined;
  const data = stringAt(block, "data");
  if (data === undefined) return text ?? stringifyJson(block);
  return `[${type} ${stringAt(block, "mimeType")} sha256:${sha256(Buffer.from(data, "base64"))}]`;
}

/** Most servers send one value twice, as text and as structured content, where it may be wrapped in an object. */
function restates(structured: Json, blocks: Json[]): boolean {
  const texts = blocks.map(textOfBlock);
  const values = texts.map((text) => tryParseJson(text) ?? text);
  const said: Json[] = [texts.join("\n"), texts, values, blocks, ...(values.length === 1 ? values : [])];
  const members = isJsonObject(structured) ? Object.values(structured) : [];
  const forms = new Set([structured, ...(members.length === 1 ? members : [])].map((v) => canonicalJson(v, "decimal")));
  return said.some((value) => forms.has(canonicalJson(value, "decimal")));
}

/** The content blocks, one a line; then, if asked or if there is nothing else, structured content that says more. */
export function textOfResult(result: Json, withStructured: boolean): string {
  const blocks = listAt(result, "content");
  const lines = blocks.map(textOfBlock);
  const structured = memberOf(result, "structuredContent") ?? null;
  if (structured !== null && (withStructured || blocks.length === 0) && !restates(structured, blocks)) {
    lines.push(stringifyJson(structured));
  }
  return lines.join("\n");
}

export function isToolResult(result: Json | undefined): boolean {
  const hasContent = Array.isArray(memberOf(result, "content")) || memberOf(result, "structuredContent") != null;
  // A client's answer to a sampling request has content too.
  return hasContent && memberOf(result, "role") === undefined;
}

/** The text of a JSON-RPC reply to `tools/call`, or undefined if it holds neither an error nor a tool's result. */
export function textOfReply(reply: Json, withStructured: boolean): string | undefined {
  const [error, result] = [memberOf(reply, "error"), memberOf(reply, "result")];
  if (error != null) return stringAt(error, "message") ?? stringifyJson(error);
  const lacksText = (block: Json) => stringAt(block, "type") === "text" && stringAt(block, "text") === undefined;
  return result && isToolResult(result) && !listAt(result, "content").some(lacksText)
    ? textOfResult(result, withStructured)
    : undefined;
}
