/**
 * `samerun/plugin`: all that a plug-in may import, shipped or not. docs/guides/plugins.md teaches it. Whatever is exported here
 * keeps working in every later release, so it stays small. The types are enough; the functions are a convenience.
 */

import type { Format } from "./core/archive/archive-file.js";
import type { EnvironmentProvider } from "./core/environment/spec.js";

/** The default export of a plug-in's module. */
export interface Plugin {
  name: string;
  apiVersion: 1;
  formats?: Format[];
  environments?: EnvironmentProvider[];
  /** The modules that make an environment of what `--tools` names. Only the shipped plug-in's are supported. */
  toolAdapters?: { python: URL; javascript: URL };
}

export type { ArchiveFile, Format, ReadItem } from "./core/archive/archive-file.js";
export { readDatabase } from "./core/archive/database-copy.js";
export type { JsonRecord } from "./core/archive/json-records.js";
export { McpSession, textOfResult as mcpResultText } from "./core/archive/mcp-session.js";
export { isoStamp, loggedBetween, stampOf } from "./core/archive/stamps.js";
export {
  type CallEvent,
  callEvent,
  foreignCallIn,
  type LogEvent,
  openAiChatEvents,
  outputOf,
  type Paired,
  pairCalls,
  UNKNOWN_OUTPUT,
} from "./core/archive/tool-calls.js";
export type {
  EnvironmentModule,
  EnvironmentProvider,
  ProviderOptions,
  PythonPackage,
} from "./core/environment/spec.js";
export { canonicalJson } from "./core/trace/canonical.js";
export { NO_CALLS_LOGGED } from "./core/trace/gap.js";
export {
  isJsonObject,
  type Json,
  type JsonObject,
  keysOf,
  listAt,
  memberOf,
  objectOf,
  scalarText,
  stringAt,
  stringifyJson,
} from "./core/trace/json.js";
export { schemas } from "./core/trace/json-schemas.js";
export { parseJson, tryParseJson } from "./core/trace/parse-json.js";
export { filesOfPatch } from "./core/trace/patch.js";
export type {
  Archived,
  ArchivedOutput,
  ArchivedState,
  Assumption,
  Message,
  Settings,
  Step,
  Trace,
  Verdict,
} from "./core/trace/trace.js";
export { InputError } from "./support/errors.js";
export { checkLimit } from "./support/input-limits.js";
export { validate } from "./support/validate.js";
