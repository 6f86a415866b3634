/** Turns a simulation's messages into the calls of both sides. */
import { z } from "zod";
import {
  type ArchivedOutput,
  checkLimit,
  type Message,
  type Step,
  schemas,
  stringifyJson,
  type Trace,
  UNKNOWN_OUTPUT,
} from "../../plugin.js";

const word = z.string().trim().toLowerCase();

const call = z.object({
  id: z.string().nullish(),
  name: z.string(),
  arguments: schemas.object,
  requestor: word.pipe(z.enum(["assistant", "user"])).nullish(),
});

export const message = z.object({
  role: word.pipe(z.enum(["system", "user", "assistant", "tool"])),
  id: z.string().nullish(),
  content: z.string().nullish(),
  tool_calls: z.array(call).nullish(),
});

type Logged = z.output<typeof message>;

/** A step names the side that called, as in `user:toggle_roaming`. The agent's calls need that only to be unambiguous. */
function toolOf({ name, requestor }: z.output<typeof call>, role: Logged["role"]): string {
  const side = requestor ?? (role === "user" ? "user" : "assistant");
  return side === "user" || /^(user|assistant):/.test(name) ? `${side}:${name}` : name;
}

const outputOf = ({ content }: Logged): ArchivedOutput =>
  typeof content === "string" ? { text: content } : UNKNOWN_OUTPUT.notCaptured;

type Conversation = Pick<Trace, "steps" | "stepsUnknown" | "gapAfter"> & { conversation: Message[] };

/** All calls of a message run, and their results follow it in the same order. */
export function readConversation(messages: Logged[], place: string): Conversation {
  const read: Conversation = { steps: [], conversation: [] };
  let waiting: { id?: string | null; step: Step }[] = [];
  for (const [turn, each] of messages.entries()) {
    if (each.role === "tool") {
      const at = waiting.findIndex(({ id }) => !id || !each.id || id === each.id);
      const [answered] = at < 0 ? [] : waiting.splice(at, 1);
      if (answered) answered.step.output = outputOf(each);
      else if (read.stepsUnknown === undefined) {
        read.stepsUnknown = `message ${turn + 1} answers no call`;
        read.gapAfter = read.steps.length - waiting.length;
      }
      continue;
    }
    const issued = each.tool_calls ?? [];
    checkLimit("steps", read.steps.length + issued.length, `${place} is over`);
    waiting = issued.map((one) => ({
      id: one.id,
      step: {
        action: { kind: "call", tool: toolOf(one, each.role), arguments: stringifyJson(one.arguments) },
        output: UNKNOWN_OUTPUT.noResult,
        turn,
      },
    }));
    const calls = waiting.map(({ step }) => ({ step: read.steps.push(step) }));
    read.conversation.push({
      role: each.role,
      ...(typeof each.content === "string" && { text: each.content }),
      ...(calls.length > 0 && { calls }),
    });
  }
  if (messages.length === 0) read.stepsUnknown = "it has no messages";
  return read;
}
