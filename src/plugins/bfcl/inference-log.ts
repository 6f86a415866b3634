import { z } from "zod";
import {
  type ArchivedState,
  checkLimit,
  isJsonObject,
  type Json,
  type JsonObject,
  keysOf,
  listAt,
  type Message,
  memberOf,
  type Step,
  schemas,
  stringAt,
  stringifyJson,
  validate,
} from "../../plugin.js";
import { openingOf, wordsIn } from "./conversation.js";

/** What a row's `inference_log` holds. */
export interface InferenceLog {
  steps: Step[];
  states: ArchivedState[];
  conversation: Message[];
  /** By turn, then by reply. null stands for a reply that the harness could not decode. */
  calls: (string[] | null)[][];
}

const stateSchema = z.array(z.object({ class_name: z.string(), content: schemas.object }));

const replySchema = z.array(
  z.object({
    role: z.string(),
    content: z.unknown().optional(),
    model_response_decoded: z.union([z.array(z.string()), z.literal("")]).optional(),
    error: z.unknown().optional(),
  }),
);

function stateAfter(after: number, entry: Json, where: string): ArchivedState {
  const tables = validate(stateSchema, entry, where).map(
    ({ class_name, content }) => [class_name, { form: "value", json: stringifyJson(content) }] as const,
  );
  return { after, tables: Object.fromEntries(tables), whole: true };
}

/** One reply's calls and their results, or why the log does not show them. */
function readReply(entries: Json | undefined, where: string): { calls: string[] | null; results: unknown[] } | string {
  const log = validate(replySchema, entries, where);
  const decoding = log.find(
    (entry) => entry.role === "handler_log" && (entry.model_response_decoded ?? entry.error) !== undefined,
  );
  if (!decoding) return "the log does not say what the harness decoded from every reply";
  const decoded = decoding.model_response_decoded;
  const calls = decoded === undefined ? null : [...decoded];
  const results = log.filter((entry) => entry.role === "tool").map((entry) => entry.content);
  return results.length > (calls?.length ?? 0) ? "the log has more tool results than calls" : { calls, results };
}

function replyKeys(turn: JsonObject): string[] {
  // By number, since a tool that sorts keys puts step_10 before step_2.
  const position = (key: string) => Number(key.slice("step_".length));
  return keysOf(turn)
    .filter((key) => /^step_\d+$/.test(key))
    .sort((left, right) => position(left) - position(right));
}

function stepOf(code: string, result: unknown, turn: number): Step {
  const tool = /^\s*([A-Za-z_]\w*)\s*\(/.exec(code)?.[1];
  return {
    action: { kind: "cell", code, ...(tool ? { tool } : {}) },
    output: typeof result === "string" ? { text: result } : { unknown: "the log has no result for this call" },
    turn,
  };
}

/** Reads a log, in which arrays are state snapshots and objects are turns. A text says why its calls are not known. */
export function readInferenceLog(entries: Json[], where: string): InferenceLog | string {
  const log: InferenceLog = { steps: [], states: [], conversation: [], calls: [] };
  let replies = 0;
  for (const [index, entry] of entries.entries()) {
    const place = `${where}, inference_log[${index}]`;
    if (!isJsonObject(entry)) {
      log.states.push(stateAfter(log.steps.length, entry, place));
      continue;
    }
    const turn: (string[] | null)[] = [];
    log.conversation.push(...openingOf(entry));
    for (const key of replyKeys(entry)) {
      const decoded = listAt(entry, key).flatMap((each) => listAt(each, "model_response_decoded"));
      checkLimit("steps", log.steps.length + decoded.filter(Boolean).length, `${where}: the run is over`);
      const reply = readReply(entry[key], `${place}.${key}`);
      if (typeof reply === "string") return reply;
      turn.push(reply.calls);
      // The harness takes a single empty text for no call.
      const calls = reply.calls?.length === 1 && reply.calls[0] === "" ? [] : (reply.calls ?? []);
      const issued = calls.map((code, at) => ({ step: log.steps.push(stepOf(code, reply.results[at], replies)) }));
      const said = listAt(entry, key).find((each) => stringAt(each, "role") === "assistant");
      // The text of a reply with calls is those calls, as the model wrote them.
      const content = issued.length > 0 ? { calls: issued } : { text: wordsIn(memberOf(said, "content")) };
      log.conversation.push({ role: "assistant", ...content });
      replies++;
    }
    if (turn.length === 0) return "a turn of the log has no replies";
    log.calls.push(turn);
  }
  return log.calls.length > 0 ? log : "the log has no turns";
}
