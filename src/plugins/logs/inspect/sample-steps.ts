/** A sample shows its calls twice, in messages and in events, and neither view is complete. */

import type { Json } from "../../../core/trace/json.js";
import type { ArchivedOutput, Step } from "../../../core/trace/trace.js";
import { groupBy } from "../../../support/group-by.js";
import {
  type CallEvent,
  callEvent,
  idOf,
  type LogEvent,
  listAt,
  memberOf,
  NO_ARGUMENTS,
  stringAt,
} from "../calls/events.js";
import { NO_RESULT, NOT_CAPTURED, outputOf, TRUNCATED } from "../calls/output.js";
import { type Paired, pairCalls } from "../calls/pairing.js";
import type { RunBuilder } from "../calls/run-builder.js";
import { eventsOfMessage } from "../chat/messages.js";
import { Attachments } from "./attachments.js";

interface View {
  id: string;
  step: Step;
  /** Why it is no step of the environment's. */
  leftOut?: string | undefined;
}

const NEVER_RUN = { unknown: "Inspect did not run the call" };
const TIMED_OUT = { unknown: "the call timed out" };

/** A tool's own error keeps its message. Inspect words every other kind itself. */
function outputOfError(error: Json): ArchivedOutput {
  const [type, message] = [stringAt(error, "type"), stringAt(error, "message")];
  if (type === "parsing" || type === "approval" || message?.startsWith("Not executed:")) return NEVER_RUN;
  if (type === "timeout") return TIMED_OUT;
  if (type === "limit" || type === "output_limit") return TRUNCATED;
  return (type ?? "unknown") === "unknown" ? outputOf(message) : { unknown: `Inspect rewrote the error (${type})` };
}

function outputOfEvent(event: Json, attachments: Attachments): ArchivedOutput {
  if (memberOf(event, "pending")) return NO_RESULT;
  const error = memberOf(event, "error");
  if (error) return outputOfError(attachments.resolve(error) ?? {});
  // An exception that ended the sample leaves an empty result behind.
  if (memberOf(event, "failed")) return NOT_CAPTURED;
  return memberOf(event, "truncated") ? TRUNCATED : outputOf(attachments.resolve(memberOf(event, "result")));
}

/** Tool events in order, with those that older logs nest, and without a scorer's own. */
function* toolEvents(events: Json[], scoring = new Set<string>()): Generator<Json> {
  for (const event of events) {
    const kind = stringAt(event, "event");
    const inScorer = scoring.has(stringAt(event, kind === "span_begin" ? "parent_id" : "span_id") ?? "");
    if (kind === "span_begin" && (inScorer || stringAt(event, "type")?.startsWith("scorer"))) {
      scoring.add(stringAt(event, "id") ?? "?");
    }
    if (inScorer) continue;
    if (kind === "tool") yield event;
    yield* toolEvents(listAt(event, "events"), scoring);
  }
}

function viewOfEvent(event: Json, attachments: Attachments): View {
  const given = attachments.resolve(memberOf(event, "arguments") ?? {});
  const call = callEvent(memberOf(event, "id"), stringAt(event, "function") ?? "", given);
  const skip = given === undefined ? NO_ARGUMENTS : call.skip;
  const action = { kind: "call", tool: call.tool, arguments: call.arguments } as const;
  return {
    id: call.id,
    step: { action, output: outputOfEvent(event, attachments), ...(skip && { skip }) },
    leftOut: memberOf(event, "agent") ? "hand-off to another agent" : undefined,
  };
}

function logEvents(message: Json, attachments: Attachments, builder: RunBuilder): LogEvent[] {
  // Calls in a sample's input are part of its prompt.
  if (stringAt(message, "source") === "input") return [];
  const resolved = attachments.resolve(message);
  const error = memberOf(resolved, "error");
  return eventsOfMessage(resolved ?? message, builder).map((event) => {
    if (event.kind === "call" && resolved === undefined && /"(attachment|tc):\/\//.test(event.arguments)) {
      return { ...event, skip: NO_ARGUMENTS };
    }
    if (event.kind !== "result") return event;
    return { ...event, output: resolved === undefined ? NOT_CAPTURED : error ? outputOfError(error) : event.output };
  });
}

/** Events give the order and what really ran. A call that only the messages have goes before the next one in both. */
function merge(fromMessages: View[], fromEvents: View[]): View[] {
  const keyOf = ({ id, step }: View) => `${step.action.tool}\n${id}`;
  const unmatched = groupBy(fromEvents.toReversed(), keyOf);
  const before = new Map<View, View[]>();
  let messagesOnly: View[] = [];
  for (const view of fromMessages) {
    const twin = unmatched.get(keyOf(view))?.pop();
    if (!twin) {
      messagesOnly.push(view);
      continue;
    }
    twin.step.turn = view.step.turn;
    before.set(twin, messagesOnly);
    messagesOnly = [];
  }
  return [...fromEvents.flatMap((view) => [...(before.get(view) ?? []), view]), ...messagesOnly];
}

/** The `submit` of Inspect's own agents hands its answer back, and never reaches the environment. */
function isSubmission({ action, output }: Step): boolean {
  if (action.kind !== "call" || action.tool !== "submit" || !("text" in output)) return false;
  return action.arguments === JSON.stringify({ answer: output.text });
}

export function stepsOfSample(sample: Json, builder: RunBuilder): Paired {
  const attachments = new Attachments(memberOf(sample, "attachments") ?? memberOf(sample, "transcript", "content"));
  const said = listAt(sample, "messages").flatMap((message) => logEvents(message, attachments, builder));
  const calls = said.filter((event): event is CallEvent => event.kind === "call");
  const { steps: paired, orphans } = pairCalls(said);
  const events = [...toolEvents([...listAt(sample, "events"), ...listAt(sample, "transcript", "events")])];
  const views = merge(
    paired.map((step, index) => ({ id: idOf(calls[index]?.id), step })),
    events.map((event) => viewOfEvent(event, attachments)),
  );
  const steps: Step[] = [];
  let turn = -1;
  let previous: number | undefined;
  for (const { step, leftOut } of views) {
    const neverRun = step.output === NEVER_RUN ? "call that Inspect did not run" : undefined;
    const why = leftOut ?? neverRun ?? (isSubmission(step) ? "answer given through Inspect's submit" : undefined);
    if (why) {
      builder.leaveOut(why);
      continue;
    }
    if (step.turn === undefined || step.turn !== previous) turn++;
    previous = step.turn;
    steps.push({ ...step, turn, ...(step.output === TIMED_OUT && { timedOut: true }) });
  }
  return { steps, orphans: events.length > 0 ? 0 : orphans };
}
