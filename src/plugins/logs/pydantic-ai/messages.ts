/** Pydantic AI's messages, as `all_messages_json` writes them. */
import {
  type ArchivedOutput,
  callEvent,
  InputError,
  type Json,
  type LogEvent,
  listAt,
  memberOf,
  outputOf,
  scalarText,
  stampOf,
  stringAt,
  stringifyJson,
} from "../../../plugin.js";
import { runByProvider } from "../chat/messages.js";
import { sayBefore, speechOf } from "../chat/speech.js";
import { CANCELLED, LEFT_OUT } from "../harnesses.js";
import { messageListFormat } from "../message-lists.js";

const OUTCOMES = new Map([
  ["denied", LEFT_OUT.refused],
  ["skipped", LEFT_OUT.refused],
  ["interrupted", CANCELLED],
]);
const SPEAKERS = new Map(Object.entries({ "system-prompt": "system", "user-prompt": "user", text: "assistant" }));
const FILE_KIND = /^(binary|(image|audio|video|document)-url|uploaded-file)$/;
const FINAL_ANSWER = "Final result processed.";

const isOwn = (message: Json) =>
  /^(request|response)$/.test(stringAt(message, "kind") ?? "") && Array.isArray(memberOf(message, "parts"));

/** The content is the tool's own value, so that null and a list are JSON like any other. */
function outputOfPart(part: Json): ArchivedOutput {
  const [content, unknown] = [memberOf(part, "content"), OUTCOMES.get(stringAt(part, "outcome") ?? "")];
  if (unknown) return { unknown };
  if ([content].flat().some((each) => FILE_KIND.test(stringAt(each, "kind") ?? "")))
    return outputOf([{ type: "file" }]);
  return outputOf(content === undefined || typeof content === "string" ? content : stringifyJson(content));
}

function eventsOfPart(part: Json, answerTools: Set<string | undefined>): LogEvent[] {
  const [kind, tool] = [stringAt(part, "part_kind"), stringAt(part, "tool_name")];
  const id = scalarText(memberOf(part, "tool_call_id"));
  if (kind === undefined) throw new InputError('a part has no "part_kind"');
  if (kind.endsWith("tool-call")) {
    if (!tool) throw new InputError(`a "${kind}" part has no "tool_name"`);
    const call = callEvent(id, tool, memberOf(part, "args"));
    return [kind === "tool-call" ? call : runByProvider(call, kind)];
  }
  const [role, text] = [SPEAKERS.get(kind), stringAt(part, "content")];
  if (role && text) {
    const speech: LogEvent[] = [{ kind: "speech", role, text }];
    sayBefore(speech, speechOf(role, text));
    return speech;
  }
  // A retry without a tool's name asks for another answer.
  if (!kind.endsWith("tool-return") && !(kind === "retry-prompt" && tool)) return [];
  const isAnswer = answerTools.has(tool) || /^final_result(_|$)/.test(tool ?? "");
  return [{ kind: "result", id, tool, output: isAnswer ? { unknown: LEFT_OUT.own } : outputOfPart(part) }];
}

function events(messages: Json[]): LogEvent[] {
  if (!messages.every(isOwn)) throw new InputError('each message needs a "kind" and a list of "parts"');
  const parts = messages.flatMap((message) => listAt(message, "parts"));
  // A final answer may have any name, and its earlier tries are none of the user's tools either.
  const answers = parts.filter((part) => memberOf(part, "content") === FINAL_ANSWER);
  const answerTools = new Set(answers.map((part) => stringAt(part, "tool_name")));
  return messages.flatMap((message) =>
    listAt(message, "parts").flatMap((part) =>
      eventsOfPart(part, answerTools).map((event) => ({ ...event, at: stampOf(part) ?? stampOf(message) })),
    ),
  );
}

export const pydanticAiFormat = messageListFormat({
  name: "pydantic-ai",
  description: "Pydantic AI's messages",
  sign: /"part_kind"\s*:/,
  isOwn,
  events,
});
