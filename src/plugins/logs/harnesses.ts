/**
 * What harnesses write where a tool's own result would stand. A harness is whatever runs the calls or logs them.
 * `RunBuilder` applies this table to the steps of every general log, so a reader need not.
 */
import {
  isJsonObject,
  parseJson,
  type Step,
  stringAt,
  stringifyJson,
  tryParseJson,
  UNKNOWN_OUTPUT,
} from "../../plugin.js";

/** In the order in which they are tried: a refusal may have a reminder appended. */
const MEANINGS = ["refused", "paused", "own", "cancelled", "withheld", "cut", "added"] as const;

/** Patterns of a result's text, by what it means. */
type Wording = Partial<Record<(typeof MEANINGS)[number], RegExp[]>> & {
  /** The arguments were invalid. Such a call is replayed where the log holds it, since a framework's tools check them. */
  invalid?: RegExp[];
  /** The types of exception by which a call stops to wait for a person. */
  pauses?: RegExp;
  /** Whether a call is the harness's own, where its text alone could be a tool's. */
  isOwn?: (tool: string, given: string, text: string) => boolean;
};

/**
 * refused: never run. paused: waits for approval, and is logged again if it then runs. own: a hand-off or a final
 * answer. cancelled: may or may not have run. withheld, cut, added: it ran, and the text is not the tool's.
 */
const HARNESSES: Record<string, Wording> = {
  "Claude Code": {
    refused: [
      /^The user doesn't want to (proceed with this tool use|take this action right now)/,
      /^Permission (for this (tool use|action) (was|has been) denied|to use \S+ [\s\S]{0,2000}?has been denied)/,
      /^Claude requested permissions to [\s\S]{0,2000}?haven't granted it yet/,
      /^(This command requires approval$|This Bash command contains multiple operations\. The following)/,
      /^(PreToolUse:\S+ hook (blocking )?error|Hook PreToolUse:\S+ denied|\[Tool call skipped: )/,
      /^<tool_use_error>(InputValidationError|Error: No such tool available|Blocked: )/,
    ],
    cancelled: [
      /^\[(Request interrupted by |Tool result missing due to internal error)/,
      /^\[Tool call (did not complete|interrupted|result not in this copy): /,
      /^<tool_use_error>(Sibling tool call errored|Cancelled: |Error: Streaming fallback)/,
      /^(Interrupted by user$|The tool call was interrupted before a result was received)/,
    ],
    withheld: [/^\[Old tool result content cleared\]$/, /^\(\S+ completed with no output\)$/],
    cut: [
      /^<persisted-output>/,
      /\[OUTPUT TRUNCATED - exceeded \d+ token limit\]/,
      /^Error: (result \([\d,]+ characters[^)]{0,40}\)|MCP tool "\S+" response \(\d+ tokens\)) exceeds maximum allowed/,
    ],
    added: [/<\/system-reminder>$/, /^<system-reminder>/, /^<tool_use_error>/],
  },
  Codex: {
    refused: [/^(exec command |patch )?rejected by user$/, /^user (rejected|cancelled) MCP tool call$/],
    cancelled: [/^(Wall time: [\d.]+ seconds\n)?aborted by user( after [\d.]+s)?$/],
    cut: [
      /…\d+ (tokens|chars) truncated…/,
      /\[\.\.\. (omitted \d+ of \d+ lines|output truncated to fit \d+ bytes) \.\.\.\]/,
      /^Warning: truncated output \(original token count: \d+\)$/m,
    ],
  },
  "Gemini CLI": {
    refused: [
      /^\[Operation Cancelled\] Reason: User (did not allow|denied)/,
      /^Tool execution (for "\S+" )?denied by policy/,
    ],
    cancelled: [/^\[Operation Cancelled\]/],
    cut: [/^(Tool output was too large and has been truncated|Output too large\. Showing first)/],
  },
  OpenCode: {
    refused: [
      /^(Error: )?The user (rejected permission to use|has specified a rule which prevents you from using) this/,
    ],
    cancelled: [/^(Tool execution aborted|\[Tool execution was interrupted\])$/],
    cut: [/\n\.\.\.\d+ (lines|bytes) truncated\.\.\.\n/],
  },
  OpenClaw: { cancelled: [/^(\[\w+\] missing tool result in session history|No result provided$)/] },
  "SWE-agent and OpenHands": { cut: [/<response clipped>/, /\[\.\.\. Observation truncated due to length \.\.\.\]/] },
  "OpenAI Agents SDK": {
    refused: [/^Tool execution was not approved\.$/],
    own: [/^Multiple handoffs detected, ignoring this one\.$/],
    isOwn: (tool, _, text) => tool.startsWith("transfer_to_") && /^\{["']assistant["']: ?["'][^\n]+["']\}$/.test(text),
    cut: [/^\[Trimmed: /],
  },
  "LangChain and LangGraph": {
    refused: [
      /^User rejected the tool call for `/,
      /^(Tool call limit exceeded\. Do not |Execution stopped before this tool call could run)/,
      /\(probability: [\d.]+\)\. The tool was not executed\.$/,
    ],
    own: [/^Returning structured response: /],
    isOwn: (tool, given, text) =>
      /^transfer_(back_)?to_/.test(tool) && given === "{}" && /^Successfully transferred (back )?to \S+$/.test(text),
    withheld: [/^\[cleared\]$/],
    pauses: /^(Graph|Node)Interrupt$/,
  },
  "Deep Agents": {
    refused: [/^Tool call \S+ with id \S+ could not be executed - /],
    cancelled: [/^Tool call \S+ with id \S+ (was cancelled|did not complete) - /],
    cut: [/^Tool result too large, the result of this tool call /, /\[Output was truncated due to /],
  },
  "Pydantic AI": {
    refused: [/^(The tool call was denied\.|Tool not executed - a final result was already processed\.)$/],
    own: [/^(Final result processed\.$|Output tool (not used - |processed, but ))/],
    cancelled: [
      /^(The tool call was interrupted before a result was produced|Tool execution was interrupted by an error)\.$/,
    ],
    pauses: /^ApprovalRequired$/,
  },
  "Vercel AI SDK": {
    refused: [/^Tool (call )?execution denied\.$/],
    invalid: [/^(AI_\w+: )?(Invalid (input|arguments) for tool |Model tried to call unavailable tool )/],
  },
  "Google ADK": {
    refused: [/^\{"error": ?"This tool call is rejected\."\}$/],
    paused: [/^\{"error": ?"This tool call requires confirmation, please approve or reject\."\}$/],
    isOwn: (tool, given) => tool === "transfer_to_agent" && given.startsWith('{"agent_name":'),
  },
  "Microsoft Agent Framework": {
    refused: [/^Error: Tool call invocation was rejected by user\.$/],
    cancelled: [/^Error: Tool call was cancelled\.$/],
  },
  Strands: {
    refused: [/^(Tool cancelled by hook$|tool cancelled by user$|This tool call was not executed\. A delegation tool)/],
    cancelled: [/^Tool was interrupted\.$/],
    cut: [/\.\.\. \[truncated: \d+ chars removed\] \.\.\./, /^The tool result was too large!$/],
  },
  smolagents: {
    isOwn: (tool, given, text) => tool === "final_answer" && given === JSON.stringify({ answer: text }),
    cut: [/\.\._This content has been truncated to stay below \d+ characters_\.\.\./],
  },
  Inspect: {
    refused: [/^This tool call was not executed because a parallel tool call /],
    cut: [/^The output of your call to \S+ was too long to be displayed/],
  },
  LiteLLM: {
    cancelled: [/^\[System: Tool execution skipped\/interrupted by user/],
    withheld: [/^redacted-by-litellm$/],
    cut: [/\(litellm_truncated skipped \d+ chars/, /\.\.\. \(truncated \d+ chars\)$/],
  },
  "many harnesses": {
    withheld: [/^(<redacted>|\[redacted\]|__REDACTED__)$/i],
    cut: [/\.\.\. ?\[\d+ (lines|characters|chars|bytes) truncated\] ?\.\.\./],
  },
};

/** Codex answers a call that has no result with this word. A tool may say it too, so it counts only in its API's items. */
export const CODEX_ABORTED = "aborted";

const wordings = Object.values(HARNESSES);

/** What a result's text says about its call, if a harness wrote it. */
export function meaningOf(text: string) {
  const trimmed = text.trim().replaceAll("’", "'");
  const fits = (pattern: RegExp) => pattern.test(trimmed);
  return [...MEANINGS, "invalid" as const].find((meaning) => wordings.some((wording) => wording[meaning]?.some(fits)));
}

/** Whether an exception of this type only holds a call until a person has answered. */
export const isPause = (type: string) => wordings.some(({ pauses }) => pauses?.test(type));

/** A step as a reader finds it. One that is no step of the environment's says what it is, in a singular noun phrase. */
export type LoggedStep = Step & { leftOut?: string | undefined };

export const LEFT_OUT = {
  refused: "call that was refused",
  paused: "call that waited for approval",
  own: "hand-off or final answer",
  copy: "second record of one call",
} as const;

export const CANCELLED = "it was cancelled, and may or may not have run";

/** The marks of a call whose agent's calls are steps of their own, so that nothing is missing. */
export const DELEGATED = { skip: "it ran another agent", noEffect: true } as const;

const OUTPUTS = {
  withheld: UNKNOWN_OUTPUT.notCaptured,
  cut: UNKNOWN_OUTPUT.truncated,
  added: { unknown: "the harness added to the result" },
};

const COMPLAINT = /error|invalid|fail|expected|must be/i;

/** Some loggers encode arguments that were JSON text already. If the model did it, the result is a complaint. */
function decodedAgain(step: LoggedStep): LoggedStep {
  const { action, output, skip, ...rest } = step;
  if (skip === undefined || step.noEffect || action.kind !== "call") return step;
  const once = tryParseJson(stringAt(parseJson(action.arguments), "unparsed") ?? "");
  const twice = typeof once === "string" ? tryParseJson(once) : undefined;
  if (!isJsonObject(twice) || !("text" in output) || COMPLAINT.test(output.text)) return step;
  return { ...rest, output, action: { ...action, arguments: stringifyJson(twice) } };
}

/** The step as it really went, where the log's result is a harness's. */
export function seenThroughHarness(step: LoggedStep): LoggedStep {
  const { action, output } = step;
  if (step.leftOut !== undefined || action.kind !== "call") return step;
  const text = "text" in output ? output.text : "";
  const meaning = wordings.some(({ isOwn }) => isOwn?.(action.tool, action.arguments, text)) ? "own" : meaningOf(text);
  const isCancelled = meaning === "cancelled" || ("unknown" in output && output.unknown === CANCELLED);
  if (isCancelled) return { ...step, output: { unknown: CANCELLED }, skip: step.skip ?? CANCELLED };
  if (meaning === undefined || meaning === "invalid") return decodedAgain(step);
  if (meaning === "refused" || meaning === "paused" || meaning === "own")
    return { ...step, leftOut: LEFT_OUT[meaning] };
  return { ...step, output: OUTPUTS[meaning] };
}
