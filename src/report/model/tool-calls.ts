import { isJsonObject } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { Action, Trace } from "../../core/trace/trace.js";

/** `login` names `login`, and also `music.login`. */
const isNamed = (name: unknown, tool: string) => typeof name === "string" && `.${name}`.endsWith(`.${tool}`);

function callsIn(action: Action, tool: string): number {
  if (action.kind === "call") return Number(isNamed(action.tool, tool));
  const pieces = action.code.split(tool);
  const isCall = (after: string, index: number) => /^\s*\(/.test(after) && !/[\w$]/.test(pieces[index]?.at(-1) ?? "");
  return pieces.slice(1).filter(isCall).length;
}

function isRequestFor(request: string, tool: string): boolean {
  const value = request.includes(tool) ? tryParseJson(request) : undefined;
  return isJsonObject(value) && [value.api, value.tool, value.name].some((name) => isNamed(name, tool));
}

/** Archived requests that name the tool count calls in loops too. Without any, a cell counts those written in it. */
export function countCalls(trace: Trace, tool: string): number {
  const requested = (trace.archived.requests ?? []).filter((request) => isRequestFor(request, tool)).length;
  return requested || trace.steps.reduce((count, { action }) => count + callsIn(action, tool), 0);
}
