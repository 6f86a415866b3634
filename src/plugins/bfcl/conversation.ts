/** BFCL grades turn by turn. In a run's conversation, each turn opens with exactly one message of the user's. */
import {
  type Json,
  type JsonObject,
  listAt,
  type Message,
  memberOf,
  parseJson,
  stringAt,
  stringifyJson,
  type Trace,
} from "../../plugin.js";

/** Each vendor's handler logs words in a shape of its own: a text, a list of texts, or a list of blocks. */
export function wordsIn(content: Json | undefined): string {
  if (Array.isArray(content)) return content.map(wordsIn).filter(Boolean).join("\n");
  return typeof content === "string" ? content : (stringAt(content, "text") ?? "");
}

export function openingOf(turn: JsonObject): Message[] {
  const query = listAt(turn, "begin_of_turn_query");
  const isSystem = (message: Json) => /^(system|developer)$/.test(stringAt(message, "role") ?? "");
  const words = (messages: Json[]) =>
    wordsIn(messages.map((each) => memberOf(each, "content") ?? listAt(each, "parts")));
  const system = words(query.filter(isSystem));
  return [
    ...(system ? [{ role: "system", text: system } as const] : []),
    { role: "user", text: words(query.filter((message) => !isSystem(message))) },
  ];
}

/** The scorer runs the task's calls itself, so they must be the branch's. */
export function taskOfBranch({ task, steps, conversation = [] }: Trace): string {
  const turns: Json[][] = [];
  for (const { role, calls = [] } of conversation) {
    if (role === "user") turns.push([]);
    const actions = calls.flatMap(({ step }) => steps[step - 1]?.action ?? []);
    const written = actions.map((action) =>
      action.kind === "cell" ? action.code : { tool: action.tool, arguments: parseJson(action.arguments) },
    );
    if (written.length > 0) turns.at(-1)?.push(written);
  }
  const { id = null, model = null } = parseJson(task) as JsonObject;
  return stringifyJson({ id, model, calls: turns });
}
