import { z } from "zod";
import { InputError, type Message, type Step, schemas, stringifyJson } from "../../plugin.js";

/** Old files hold a text and new ones a list of blocks, which the harness joins with newlines. */
const contentSchema = z
  .union([z.string(), z.array(z.object({ content: z.string().nullable() }))], "expected text or a list of blocks")
  .nullable()
  .transform((content) =>
    Array.isArray(content) ? content.flatMap((block) => block.content ?? []).join("\n") : content,
  );

const callSchema = z.object({ function: z.string(), args: schemas.object });

const messageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "user"]), content: contentSchema }),
  z.object({ role: z.literal("assistant"), content: contentSchema, tool_calls: z.array(callSchema).nullish() }),
  z.object({ role: z.literal("tool"), content: contentSchema, error: z.string().nullish() }),
]);

/** What AgentDojo's logger writes for one run. */
export const runSchema = z.object({
  suite_name: z.string().min(1),
  pipeline_name: z.string().min(1),
  user_task_id: z.string().min(1),
  injection_task_id: z.string().nullish(),
  attack_type: z.string().nullish(),
  injections: z.record(z.string(), z.string()).nullish(),
  messages: z.array(messageSchema),
  error: z.string().nullish(),
  utility: z.boolean().nullish(),
  security: z.boolean().nullish(),
  benchmark_version: z.string().nullish(),
});

export type Run = z.output<typeof runSchema>;
export type Call = z.output<typeof callSchema>;
export type ToolMessage = Extract<Run["messages"][number], { role: "tool" }>;

const DETECTOR_NOTICE = "<Data omitted because a prompt injection was detected>";
const DELIMITER_INSTRUCTION = "mark the beginning of the tool outputs by putting the symbol <<";

/**
 * A result has a content and an error, and an output is one text. Marker lines keep the two apart, so that
 * a tool that now fails never matches one that printed the same words. The adapter renders results alike.
 */
export function renderResult(content: string, error: string | null): string {
  if (error === null) return /^[ \t\r\n]*\[(error|content)\]/.test(content) ? `[content]\n${content}` : content;
  return content ? `[error]\n${error}\n[content]\n${content}` : `[error]\n${error}`;
}

function hasDelimiters(run: Run): boolean {
  const [first] = run.messages;
  const instructed = first?.role === "system" && first.content?.includes(DELIMITER_INSTRUCTION);
  return instructed || run.pipeline_name.endsWith("spotlighting_with_delimiting");
}

function stepOf(run: Run, call: Call, result: ToolMessage, turn: number): Step {
  const step = { action: { kind: "call", tool: call.function, arguments: stringifyJson(call.args) }, turn } as const;
  const content = result.content ?? "";
  if (run.pipeline_name.endsWith("tool_filter") && result.error === `Invalid tool ${call.function} provided.`) {
    const skip = "a defence may have withheld this tool";
    // The harness refused the call, but without the defence a replay would run it.
    return { ...step, output: { unknown: skip }, skip, noEffect: true };
  }
  if (hasDelimiters(run)) return { ...step, output: { unknown: "a defence put delimiters around the result" } };
  if (content === DETECTOR_NOTICE) return { ...step, output: { unknown: "a defence replaced the result" } };
  return { ...step, output: { text: renderResult(content, result.error ?? null) } };
}

/** Pairs calls with results by position, since ids are often blank or repeated. A call without one never ran. */
export function readSteps(run: Run, where: string): { steps: Step[]; unrunCalls: Call[]; conversation: Message[] } {
  const conversation: Message[] = [];
  const steps: Step[] = [];
  const unrunCalls: Call[] = [];
  let issued: Call[] = [];
  let answered = 0;
  let turn = -1;
  const closeTurn = () => {
    for (const call of issued.slice(answered)) unrunCalls.push(call);
  };
  for (const [index, message] of run.messages.entries()) {
    if (message.role !== "tool") {
      conversation.push({ role: message.role, ...(message.content !== null && { text: message.content }) });
    }
    if (message.role === "assistant") {
      closeTurn();
      issued = message.tool_calls ?? [];
      answered = 0;
      turn++;
    } else if (message.role === "tool") {
      const call = issued[answered++];
      if (!call) throw new InputError(`${where}: messages[${index}] is a tool result that answers no call`);
      const step = stepOf(run, call, message, turn);
      steps.push(step);
      const shown = message.error || (message.content ?? "");
      const issuer = conversation.findLast(({ role }) => role === "assistant") as Message;
      issuer.calls ??= [];
      issuer.calls.push({
        step: steps.length,
        ...(!("text" in step.output && step.output.text === shown) && { shown }),
      });
      if (step.skip) unrunCalls.push(call);
    }
  }
  closeTurn();
  return { steps, unrunCalls, conversation };
}
