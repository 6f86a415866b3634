import type { Message, Trace } from "./trace.js";

/** The run's conversation, if the archive kept one that issues each step once, in order. */
export function keptConversation({ conversation, steps }: Trace): Message[] | undefined {
  const issued = conversation?.flatMap(({ calls = [] }) => calls);
  return issued?.length === steps.length && issued.every(({ step }, at) => step === at + 1) ? conversation : undefined;
}

/** The kept conversation, or else one in which the agent only makes its calls. */
export function conversationOf(trace: Trace): Message[] {
  const kept = keptConversation(trace);
  if (kept) return kept;
  const turns: NonNullable<Message["calls"]>[] = [];
  for (const [at, { turn }] of trace.steps.entries()) {
    if (turn === undefined || turn !== trace.steps[at - 1]?.turn) turns.push([]);
    turns.at(-1)?.push({ step: at + 1 });
  }
  return turns.map((calls) => ({ role: "assistant", calls }));
}
