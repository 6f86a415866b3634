import {
  callEvent,
  canonicalJson,
  checkLimit,
  isoStamp,
  type Json,
  loggedBetween,
  type Step,
  UNKNOWN_OUTPUT,
} from "../../../plugin.js";
import { markCopies } from "../copies.js";
import { DELEGATED, isPause, LEFT_OUT, type LoggedStep, meaningOf, seenThroughHarness } from "../harnesses.js";
import { ListsByKey, NO_ARGUMENTS, type Run } from "../runs.js";
import { parsed } from "./envelopes.js";
import { type Mention, mentionsIn } from "./model-spans.js";
import { inOrder, type SpanCall } from "./order.js";
import { type Span, SpanTree } from "./spans.js";
import {
  argumentsOfSpan,
  contextOf,
  exceptionOf,
  idOf,
  isAgent,
  outputOfSpan,
  outputOfValue,
  toolOf,
  writerOf,
} from "./tool-span.js";

function stepOf(tool: string, given: Json | undefined, output: Step["output"]): LoggedStep {
  const call = callEvent("", tool, given);
  const skip = given === undefined ? NO_ARGUMENTS : call.skip;
  return { action: { kind: "call", tool, arguments: call.arguments }, output, ...(skip && { skip }) };
}

function stepOfMention({ tool = "?", arguments: given, response }: Mention): LoggedStep {
  return stepOf(tool, given, response === undefined ? UNKNOWN_OUTPUT.noResult : outputOfValue(response));
}

/** Past this many calls of one tool, spans are not matched with them by content, which takes quadratic time. */
const MOST_CANDIDATES = 500;

const spelled = (given: Json | undefined) => canonicalJson(parsed(given) ?? {}, "decimal");

/** The id of each span. One without takes that of the first call of its tool and arguments that its writer has not had. */
function idsOf(tools: Span[], mentions: Mention[]): string[] {
  const own = tools.map(idOf);
  const taken = new Set(tools.map((span, index) => `${writerOf(span)} ${own[index]}`));
  const byTool = ListsByKey.of(mentions, ({ tool = "" }) => tool);
  return tools.map((span, index) => {
    if (own[index] || isPause(exceptionOf(span) ?? "")) return own[index] ?? "";
    const candidates = byTool.get(toolOf(span) ?? "") ?? [];
    const fits = (mention: Mention) =>
      !taken.has(`${writerOf(span)} ${mention.id}`) &&
      spelled(argumentsOfSpan(span, mention.arguments)) === spelled(mention.arguments) &&
      !whySpanless(mention);
    const id = candidates.length > MOST_CANDIDATES ? undefined : candidates.find(fits)?.id;
    taken.add(`${writerOf(span)} ${id}`);
    return id ?? "";
  });
}

/** Each tool span as a call, with what the model's spans add. An id that two calls share says nothing. */
function callsOf(spans: Span[], tools: Span[], mentions: Mention[]): SpanCall[] {
  const context = contextOf(spans, tools);
  const byId = ListsByKey.of(mentions.entries(), ([, { id }]) => id);
  const ids = idsOf(tools, mentions);
  return tools.map((span, index) => {
    const id = ids[index] ?? "";
    const [issued, mention] = (id && byId.get(id)?.length === 1 && byId.get(id)?.[0]) || [];
    const own = outputOfSpan(span, context, mention?.response);
    const output = own === UNKNOWN_OUTPUT.notCaptured ? outputOfValue(mention?.response) : own;
    const step = stepOf(toolOf(span) ?? "", argumentsOfSpan(span, mention?.arguments), output);
    Object.assign(step, loggedBetween(isoStamp(span.start), isoStamp(span.end)));
    if (isPause(exceptionOf(span) ?? "")) step.leftOut = LEFT_OUT.paused;
    // OpenInference logs a hand-off of OpenAI's Agents SDK as a tool, with the agents' names as its content.
    if (span.name.startsWith("handoff to ") && step.skip) step.leftOut = LEFT_OUT.own;
    return { span, id, step, issued };
  });
}

/**
 * A tool span inside another is the same call seen by an MCP client, or that tool's own work, which replaying it
 * repeats. But where a tool ran an agent, the agent's calls are the steps.
 */
function markNesting(spans: Span[], calls: SpanCall[]): void {
  const tree = new SpanTree(spans);
  const bySpan = new Map(calls.map((call) => [call.span, call]));
  const enclosing = (span: Span) => {
    const above = tree.above(span);
    const outer = above.find((each) => bySpan.has(each));
    return { outer: outer && bySpan.get(outer), between: outer ? above.slice(0, above.indexOf(outer)) : [] };
  };
  for (const span of spans.filter(isAgent)) Object.assign(enclosing(span).outer?.step ?? {}, DELEGATED);
  for (const { span, id, step, issued } of calls) {
    const { outer, between } = enclosing(span);
    if (!outer) continue;
    const askedByModel = issued !== undefined && outer.id !== "" && outer.id !== id;
    if (askedByModel || between.some(isAgent)) Object.assign(outer.step, DELEGATED);
    else step.leftOut = "tool span inside another";
  }
}

/** Two layers may each make a span of one call. The two overlap, and share its id or come from different writers. */
function markDoubleSpans(calls: SpanCall[]): void {
  const running = new Map<string, SpanCall[]>();
  for (const call of calls.filter(({ step }) => step.leftOut === undefined)) {
    const key = JSON.stringify(call.step.action);
    const others = (running.get(key) ?? []).filter(({ span }) => span.end > call.span.start).slice(-16);
    const twin = others.find(({ span, id, step }) => {
      if (id && call.id && id !== call.id) return false;
      if (writerOf(span) !== writerOf(call.span)) return true;
      const [left, right] = [step.output, call.step.output];
      return id !== "" && id === call.id && !("text" in left && "text" in right && left.text !== right.text);
    });
    running.set(key, twin ? others.filter((other) => other !== twin) : [...others, call]);
    if (!twin) continue;
    call.step.leftOut = LEFT_OUT.copy;
    if (call.step.noEffect) Object.assign(twin.step, DELEGATED);
    if (!("text" in twin.step.output)) twin.step.output = call.step.output;
  }
}

function numberTurns(calls: SpanCall[]): void {
  let [turn, busyUntil] = [-1, -1n];
  for (const { span, step } of calls.filter((call) => call.step.leftOut === undefined)) {
    // Calls that overlap were issued together. Some SDKs round a start down to the millisecond.
    if (span.start + 1_000_000n > busyUntil) turn++;
    if (span.end > busyUntil && !step.noEffect) busyUntil = span.end;
    step.turn = turn;
  }
}

/** Why a call that the model saw answered rightly has no span, if its answer says. */
function whySpanless(mention: Mention): string | undefined {
  const step = stepOfMention(mention);
  const isInvalid = "text" in step.output && meaningOf(step.output.text) === "invalid";
  return isInvalid ? "call with invalid arguments" : seenThroughHarness(step).leftOut;
}

/** The steps of one run, whose spans are in order of their start. */
export function stepsOfSpans(spans: Span[]): Pick<Run, "steps" | "gap" | "gapAfter"> {
  const mentions = mentionsIn(spans);
  // ADK adds a span that sums up parallel calls.
  const tools = spans.filter((span) => !/^\(merged( tools)?\)$/.test(toolOf(span) ?? "(merged)"));
  checkLimit("steps", tools.length || mentions.length, "the run is over");
  if (tools.length === 0) {
    const calls = mentions.map((mention, turn) => ({ id: mention.id, step: { ...stepOfMention(mention), turn } }));
    markCopies(calls);
    return { steps: calls.map(({ step }) => step) };
  }
  const unordered = callsOf(spans, tools, mentions);
  markNesting(spans, unordered);
  markDoubleSpans(unordered);
  const calls = inOrder(unordered);
  markCopies(calls);
  numberTurns(calls);
  const ids = new Set(calls.map(({ id }) => id));
  const spanless = calls.some(({ id, step }) => id === "" && !step.leftOut)
    ? []
    : mentions.filter(({ id, response }) => response !== undefined && !ids.has(id));
  const harmless = spanless.map((mention) => ({ ...stepOfMention(mention), leftOut: whySpanless(mention) }));
  const steps = [...calls.map(({ step }) => step), ...harmless.filter(({ leftOut }) => leftOut)];
  const lost = spanless.find((_, index) => !harmless[index]?.leftOut);
  if (!lost) return { steps };
  const earlier = new Set(mentions.slice(0, mentions.indexOf(lost)).map(({ id }) => id));
  const firstLater = calls.findIndex(({ id, step }) => !step.leftOut && !earlier.has(id));
  const gapAfter = firstLater < 0 ? steps.length : firstLater;
  return { steps, gap: "a call that the model saw answered has no span", gapAfter };
}
