/** What an archive seldom holds and its environment can tell: the tools' definitions, and the calls that cells make. */
import type { Session } from "../../core/environment/session.js";
import { isJsonObject, memberOf, stringAt, stringifyJson } from "../../core/trace/json.js";
import { parseJson } from "../../core/trace/parse-json.js";
import { CELL_TOOL, functionsIn, type ToolDefinition } from "../../core/trace/tool-definitions.js";
import type { Trace } from "../../core/trace/trace.js";
import type { CellCalls } from "./chat-messages.js";

export interface Description {
  tools: ToolDefinition[];
  cells: CellCalls;
}

/** Without a session, it has only what the archive holds. */
export async function describe(trace: Trace, session?: Session): Promise<Description> {
  const ask = async (name: string, given: object = {}) =>
    session?.methods.includes("invoke") ? (await session.invoke(name, JSON.stringify(given))).value : undefined;
  const codes = trace.steps.flatMap(({ action }) => (action.kind === "cell" ? [action.code] : []));
  const named = codes.length > 0 ? [parseJson((await ask("cells-as-calls", { cells: codes })) ?? "[]")].flat() : [];
  const cells = new Map(
    codes.flatMap((code, at) => {
      const [name, given] = [stringAt(named[at], "tool"), memberOf(named[at], "arguments")];
      return name && isJsonObject(given) ? [[code, { name, arguments: stringifyJson(given) }] as const] : [];
    }),
  );
  const defined = functionsIn(trace.tools ?? (await ask("tool-definitions")));
  return { tools: codes.every((code) => cells.has(code)) ? defined : [...defined, CELL_TOOL], cells };
}
