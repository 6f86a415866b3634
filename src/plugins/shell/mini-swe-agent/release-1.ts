/** Release 1 keeps only the text that the model saw. Its stock templates are taken apart, and never evaluated. */
import { type Json, listAt, memberOf, stringAt } from "../../../plugin.js";
import { type Commands, commandStep, NO_RESULT, type Result, SUBMIT, submitting, TIMED_OUT } from "./commands.js";

const OLD_SUBMIT = "MINI_SWE_AGENT_FINAL_OUTPUT";
const RESULT = /^<returncode>(-?\d{1,9})<\/returncode>\n/;
const TIMEOUT = /^The last command <command>.*?<\/command> timed out and has been killed\.\n/s;
const STOCK_FENCE = String.raw`\`\`\`bash\s*\n(.*?)\n\`\`\``.replaceAll("\\`", "`");

/** A cache marker turns a message's text into a list of parts. */
function textOf(message: Json | undefined): string {
  const parts = listAt(message, "content").map((part) => stringAt(part, "text") ?? "");
  return stringAt(message, "content") ?? parts.join("");
}

/** What `STOCK_FENCE` finds, without its quadratic time on a text of fences that never close. */
function fencedCommands(text: string): string[] {
  const commands: string[] = [];
  const opening = /```bash(\s*)/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const space = found[1] ?? "";
    if (!space.includes("\n")) continue;
    const start = opening.lastIndex - space.length + space.lastIndexOf("\n") + 1;
    const end = text.indexOf("\n```", start);
    // With no later end, the pattern backs into the space, and finds an empty command if a fence stands right there.
    if (end < 0) return /\n\s*\n$/.test(space) && text.startsWith("```", start) ? [...commands, ""] : commands;
    commands.push(text.slice(start, end).trim());
    opening.lastIndex = end + "\n```".length;
  }
  return commands;
}

function between(text: string, head: string, tail: string): string | undefined {
  const start = text.indexOf(head);
  const end = text.lastIndexOf(tail);
  return start < 0 || end < start + head.length ? undefined : text.slice(start + head.length, end);
}

function resultOf(reply: string): Result {
  const [head, code] = RESULT.exec(reply) ?? [];
  if (head) {
    const rest = reply.slice(head.length).trimEnd();
    const exitCode = Number(code);
    if (rest.startsWith("<output>\n") && rest.endsWith("</output>")) {
      return { output: { text: rest.slice("<output>\n".length, -"</output>".length) }, exitCode };
    }
    if (rest.includes("<elided_chars>")) return { output: { unknown: "the harness cut this output" }, exitCode };
  }
  const [notice] = TIMEOUT.exec(reply) ?? [];
  if (notice) {
    const text = between(reply.slice(notice.length), "<output>\n", "</output>");
    const output = text === undefined ? NO_RESULT : { text: text.replace(/\r\n?/g, "\n") };
    return { output, exitCode: TIMED_OUT, timedOut: true };
  }
  if (reply.startsWith("Interrupted by user: ")) return { output: NO_RESULT, skip: "the user interrupted it" };
  return { output: { unknown: "the harness wrote this output with a template of its own" } };
}

export function commandsOfRelease1(messages: Json[], info: Json | undefined): Commands {
  const found: Commands = { steps: [] };
  const isSubmitted = stringAt(info, "exit_status") === "Submitted";
  const hasStockFence = (memberOf(info, "config", "agent", "action_regex") ?? STOCK_FENCE) === STOCK_FENCE;
  let turn = 0;
  for (const [index, message] of messages.entries()) {
    const role = stringAt(message, "role");
    const isLast = index === messages.length - 1;
    const followsNoReply = index > 1 && stringAt(messages[index - 1], "role") !== "assistant";
    if (role === "user" && followsNoReply && (RESULT.test(textOf(message)) || (isLast && isSubmitted))) {
      found.orphanAfter ??= found.steps.length;
    }
    if (role !== "assistant") continue;
    const reply = stringAt(messages[index + 1], "role") === "user" ? textOf(messages[index + 1]) : undefined;
    const endsTheRun = isSubmitted && index === messages.length - 2 && reply !== undefined;
    const [command, ...others] = hasStockFence ? fencedCommands(textOf(message)) : [];
    if (command === undefined || others.length > 0) {
      // The harness ran nothing, unless the reply shows that it found a command where we find none.
      if (!hasStockFence || endsTheRun || RESULT.test(reply ?? "")) found.orphanAfter ??= found.steps.length;
    } else if (endsTheRun) {
      const output = submitting(reply, command.includes(OLD_SUBMIT) ? OLD_SUBMIT : SUBMIT);
      found.steps.push(commandStep(command, turn++, { output }));
    } else if (!reply?.startsWith("Command not executed.")) {
      found.steps.push(commandStep(command, turn++, reply === undefined ? { output: NO_RESULT } : resultOf(reply)));
    }
  }
  return found;
}
