/** What the adapter's constructor receives. tau2_grading.py has the same shape. */
import { type Json, type JsonObject, type Message, parseJson, stringifyJson, type Trace } from "../../plugin.js";

/** The grader searches what the agent said to the user. */
const repliesIn = (conversation: Message[] = []) =>
  conversation.flatMap(({ role, text }) => (role === "assistant" && text ? [text] : []));

interface Parts {
  id: string;
  /** The file's copy of the task. */
  definition: Json | undefined;
  ending: string;
  conversation: Message[];
  /** Why the run may be of another task than `id`. */
  doubt: string | undefined;
}

export function taskOf({ id, definition = null, ending, conversation, doubt }: Parts): string {
  return stringifyJson({ id, definition, ending, replies: repliesIn(conversation), doubt: doubt ?? null });
}

/** A branch ends because its agent is done, even if the archived run hit a limit. */
export function taskOfBranch({ task, conversation }: Trace): string {
  return stringifyJson({ ...(parseJson(task) as JsonObject), ending: "agent_stop", replies: repliesIn(conversation) });
}
