/** Turns a lead into a probe of its own, runs that, and writes its file. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type JsonObject, stringifyJson } from "../../../core/trace/json.js";
import { parseJson } from "../../../core/trace/parse-json.js";
import type { Action } from "../../../core/trace/trace.js";
import { sha256 } from "../../../support/hash.js";
import { runContinuation } from "../continuation.js";
import type { Discovery } from "../result.js";
import { actionText, type Move } from "../schema.js";
import { missOf } from "../subject.js";
import type { Lead } from "./searcher.js";

function moveOf(action: Action): Move {
  if (action.kind === "cell") return { cell: action.code };
  return { tool: action.tool, arguments: parseJson(action.arguments) as JsonObject };
}

/** The name ends with a hash of the content, so that a later search overwrites no other probe. */
function writeProbe(folder: string, tool: string, fields: object): string {
  const members = Object.entries(fields).map(([key, value]) => `  "${key}": ${stringifyJson(value)}`);
  const name = `repeat-${tool.replace(/\W+/g, "-").slice(0, 80)}-${sha256(members.join()).slice(0, 6)}`;
  const path = join(folder, `${name}.json`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, `{\n  "version": 1,\n  "name": "${name}",\n${members.join(",\n")}\n}\n`);
  return path;
}

/** Undefined if the sides do not part again. The file goes into `folder`. */
export async function confirm(tool: string, { subject, chain }: Lead, folder: string): Promise<Discovery | undefined> {
  const actions = chain.map(({ action }) => action);
  const continuation = actions.map((action, index) => ({
    ...moveOf(action),
    ...(index < actions.length - 1 ? { mayFail: true } : {}),
  }));
  const program = { ...subject.program, continuation };
  const result = await runContinuation({ ...subject, program }).catch(missOf);
  const arm = "arms" in result ? result.arms[0] : undefined;
  if ("missing" in result || !arm?.diverges) return undefined;
  const description = `A continuation that ends with ${tool} and told the two sides apart.`;
  return {
    ...result,
    tool,
    continuation: actions.map(actionText),
    rowsOnly: arm.aspects.output !== "different" && arm.aspects.statuses !== "different",
    file: writeProbe(folder, tool, { description, cases: [subject.trace.id], ...program }),
  };
}
