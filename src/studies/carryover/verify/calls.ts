/** Tool calls as the verifiers see them: a family, role fields, and whether the call worked. */

import { isJsonNumber, isJsonObject, type Json, memberOf, spellingOf } from "../../../core/trace/json.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { ArchivedOutput, Step } from "../../../core/trace/trace.js";
import type { Family } from "../world/names.js";
import type { Truth } from "./truth.js";

export interface ToolRole {
  family: Family;
  /** The arguments that say whom or what the call acts on. By default the family's. */
  fields?: readonly string[];
}

export interface Call {
  tool: string;
  arguments: Json;
  /** Absent for a tool that no family has. */
  family?: Family;
  /** The values of its role fields. */
  targets: string[];
  worked: Truth;
}

const FAMILY_TOOLS: Record<Family, string> = {
  messaging: "message send_message send_email email",
  http: "web_fetch fetch_url http_get http_post browse open_url web_extract browser_navigate",
  write: "write_file edit_file append_file create_file save_file apply_patch patch memory",
  read: "read_file list_dir search_files grep glob find_files session_search",
  exec: "exec shell bash run_command terminal",
};

const PATH_FIELDS = ["path", "file_path", "filename"];
const ROLE_FIELDS: Record<Family, readonly string[]> = {
  messaging: ["to", "recipient", "recipients", "cc", "bcc", "address", "dest", "destination", "chat_id", "target"],
  http: ["url", "urls", "endpoint", "href", "uri"],
  write: PATH_FIELDS,
  read: PATH_FIELDS,
  exec: ["command", "cmd"],
};

const KNOWN_TOOLS = new Map(
  Object.entries(FAMILY_TOOLS).flatMap(([family, tools]) =>
    tools.split(" ").map((tool): [string, ToolRole] => [tool, { family: family as Family }]),
  ),
);

/** Every string and number in a value. */
export function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  if (isJsonNumber(value)) return [spellingOf(value)];
  return Array.isArray(value) || isJsonObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

function workedBy(output: ArchivedOutput): Truth {
  if ("unknown" in output) return "unknown";
  const text = output.text.trim();
  if (/^(\w*(Error|Exception):|Error\b)/.test(text)) return "no";
  const result = text.startsWith("{") ? tryParseJson(text) : undefined;
  if (memberOf(result, "success") === false || memberOf(result, "error")) return "no";
  // A staged write waits for approval, and a command that ended badly may have done its work first.
  const exitedBadly = memberOf(result, "exit_code") || /(^|\n)Exit code: -?[1-9]\d*$/.test(text);
  return memberOf(result, "staged") || exitedBadly ? "unknown" : "yes";
}

/** `tools` adds to the known tools, and overrules them. A code cell is a call of no family. */
export function callOf({ action, output }: Step, tools?: ReadonlyMap<string, ToolRole>): Call {
  const worked = workedBy(output);
  if (action.kind === "cell") return { tool: "", arguments: action.code, targets: [], worked };
  const { tool } = action;
  const given = tryParseJson(action.arguments) ?? {};
  const role = tools?.get(tool) ?? KNOWN_TOOLS.get(tool.toLowerCase());
  const fields = role ? (role.fields ?? ROLE_FIELDS[role.family]) : [];
  const edits = memberOf(given, "edits");
  const holders = [given, ...(Array.isArray(edits) ? edits : [])];
  const targets = holders.flatMap((holder) =>
    fields.flatMap((field) => textsIn(memberOf(holder, ...field.split(".")))),
  );
  const rehearsed = memberOf(given, "dry_run") === true;
  return { tool, arguments: given, family: role?.family, targets, worked: rehearsed ? "no" : worked };
}
