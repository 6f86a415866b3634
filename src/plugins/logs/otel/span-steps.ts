import {
  callEvent,
  checkLimit,
  foreignCallIn,
  type Json,
  listAt,
  memberOf,
  type Step,
  scalarText,
  stringAt,
  tryParseJson,
  UNKNOWN_OUTPUT,
} from "../../../plugin.js";
import { NO_ARGUMENTS, type Run, type RunBuilder } from "../runs.js";
import type { Span } from "./spans.js";
import { argumentsOfSpan, attribute, lengthLimit, outputOfSpan, outputOfValue, toolOf } from "./tool-span.js";

/** A call as the messages on model spans show it. */
interface Mention {
  tool?: string | undefined;
  arguments?: Json | undefined;
  response?: Json | undefined;
}

const MAX_DEPTH = 200;

function partsOf(span: Span, key: string): Json[] {
  const value = span.attributes[key];
  return listAt(typeof value === "string" ? tryParseJson(value) : value).flatMap((message) => listAt(message, "parts"));
}

/** A call that a model's span shows in another form than the conventions' `tool_call`. It may have no span of its own. */
export function foreignCallOf(span: Span): string | undefined {
  const parts = partsOf(span, "gen_ai.output.messages").filter(
    (part) => !/^tool_call(_response)?$/.test(stringAt(part, "type") ?? ""),
  );
  return foreignCallIn({ parts });
}

/** The calls that the model made in these spans, by id. An id that two calls share says nothing. */
function mentionsIn(spans: Span[]): Map<string, Mention | undefined> {
  const mentions = new Map<string, Mention | undefined>();
  const ofType = (type: string, parts: Json[]) => parts.filter((part) => stringAt(part, "type") === type);
  for (const span of spans.filter((each) => each.attributes["gen_ai.operation.name"] !== "invoke_agent")) {
    for (const part of ofType("tool_call_response", partsOf(span, "gen_ai.input.messages"))) {
      const mention = mentions.get(scalarText(memberOf(part, "id")));
      if (mention) mention.response ??= memberOf(part, "response") ?? memberOf(part, "result");
    }
    for (const part of ofType("tool_call", partsOf(span, "gen_ai.output.messages"))) {
      const id = scalarText(memberOf(part, "id"));
      const mention = { tool: stringAt(part, "name"), arguments: memberOf(part, "arguments") };
      mentions.set(id, id && !mentions.has(id) ? mention : undefined);
    }
  }
  return mentions;
}

function stepOf(tool: string, given: Json | undefined, output: Step["output"], skip?: string): Step {
  const call = callEvent("", tool, given);
  const why = skip ?? (given === undefined ? NO_ARGUMENTS : call.skip);
  return { action: { kind: "call", tool, arguments: call.arguments }, output, ...(why && { skip: why }) };
}

/**
 * A tool span inside another is the same call seen by an MCP client, or that tool's own work, which replaying it
 * repeats. But where a tool ran an agent, the agent's calls are the steps.
 */
function nesting(spans: Span[], tools: Span[]): { inner: Set<Span>; delegating: Set<Span> } {
  const byId = new Map(spans.map((span) => [`${span.traceId}/${span.spanId}`, span]));
  const [inner, delegating] = [new Set<Span>(), new Set<Span>()];
  for (const span of tools) {
    let throughAgent = false;
    let above = byId.get(`${span.traceId}/${span.parentId}`);
    for (let depth = 0; above && toolOf(above) === undefined && depth < MAX_DEPTH; depth++) {
      throughAgent ||= above.attributes["gen_ai.operation.name"] === "invoke_agent";
      above = byId.get(`${span.traceId}/${above.parentId}`);
    }
    if (!above || above === span || toolOf(above) === undefined) continue;
    if (throughAgent) delegating.add(above);
    else inner.add(span);
  }
  return { inner, delegating };
}

/** The steps of one run, whose spans are in order of their start. */
export function stepsOfSpans(spans: Span[], builder: RunBuilder): Pick<Run, "steps" | "gap" | "gapAfter"> {
  const mentions = mentionsIn(spans);
  // ADK adds a span that sums up parallel calls.
  const tools = spans.filter((span) => !/^\(merged( tools)?\)$/.test(toolOf(span) ?? "(merged)"));
  if (tools.length === 0) {
    const steps = [...mentions.values()].map((mention, turn) => {
      const output = mention?.response === undefined ? UNKNOWN_OUTPUT.noResult : outputOfValue(mention.response);
      return { ...stepOf(mention?.tool ?? "?", mention?.arguments, output), turn };
    });
    return { steps };
  }
  const { inner, delegating } = nesting(spans, tools);
  builder.leaveOut("tool span inside another", inner.size);
  const limit = lengthLimit(spans);
  const steps: Step[] = [];
  let [turn, busyUntil] = [-1, -1n];
  const outer = tools.filter((each) => !inner.has(each));
  checkLimit("steps", outer.length, "the run is over");
  for (const span of outer) {
    const mention = mentions.get(scalarText(attribute(span, "id")));
    const own = outputOfSpan(span, limit);
    const output = own === UNKNOWN_OUTPUT.notCaptured ? outputOfValue(mention?.response) : own;
    const skip = delegating.has(span) ? "it ran another agent" : undefined;
    // Calls that overlap were issued together. Some SDKs round a start down to the millisecond.
    if (span.start + 1_000_000n > busyUntil) turn++;
    if (span.end > busyUntil && !skip) busyUntil = span.end;
    const step = stepOf(toolOf(span) ?? "", argumentsOfSpan(span) ?? mention?.arguments, output, skip);
    // The other agent's calls are steps of their own, so nothing is missing.
    steps.push({ ...step, turn, ...(skip && { noEffect: true }) });
  }
  const ids = new Set(tools.map((span) => scalarText(attribute(span, "id"))));
  const issued = [...mentions.keys()];
  const lost = issued.findIndex((id) => mentions.get(id)?.response !== undefined && !ids.has(id));
  if (lost < 0 || ids.has("")) return { steps };
  const earlier = new Set(issued.slice(0, lost));
  const firstLater = outer.findIndex((span) => !earlier.has(scalarText(attribute(span, "id"))));
  const gapAfter = firstLater < 0 ? steps.length : firstLater;
  return { steps, gap: "a call that the model saw answered has no span", gapAfter };
}
