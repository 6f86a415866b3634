/** A sample shows its calls twice, in messages and in events, and neither view is complete. */

import {
  type ArchivedOutput,
  type CallEvent,
  callEvent,
  checkLimit,
  isJsonObject,
  isoStamp,
  type Json,
  keysOf,
  type LogEvent,
  listAt,
  loggedBetween,
  memberOf,
  objectOf,
  outputOf,
  type Paired,
  pairCalls,
  type Step,
  scalarText,
  stampOf,
  stringAt,
  UNKNOWN_OUTPUT,
} from "../../../plugin.js";
import { eventsOfMessage } from "../chat/messages.js";
import { CANCELLED } from "../harnesses.js";
import { ListsByKey, NO_ARGUMENTS, type RunBuilder } from "../runs.js";

const REFERENCE = /^(?:attachment|tc):\/\/(\w+)$/;

/** Inspect moves long strings, arguments included, out of a sample's events and into its attachments. */
class Attachments {
  private resolvedLength = 0;

  constructor(private readonly byKey: Json | undefined) {}

  /** The value with its long strings put back, or undefined if the log lacks one of them. */
  resolve(value: Json | undefined): Json | undefined {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.resolve(item));
      return items.every((item) => item !== undefined) ? items : undefined;
    }
    if (!isJsonObject(value)) return value;
    const members = keysOf(value).map((key) => [key, this.resolve(value[key])]);
    return members.every((member): member is [string, Json] => member[1] !== undefined) ? objectOf(members) : undefined;
  }

  private text(value: string): string | undefined {
    const key = REFERENCE.exec(value)?.[1];
    if (key === undefined) return value;
    const text = stringAt(this.byKey, key);
    this.resolvedLength += text?.length ?? 0;
    checkLimit("document", this.resolvedLength, "its attachments come to more than");
    return text;
  }
}

interface View {
  id: string;
  step: Step;
  /** Why it is no step of the environment's. */
  leftOut?: string | undefined;
  /** Which of the two views has it, if only one does. */
  onlyIn?: "messages" | "events" | undefined;
}

const NEVER_RUN = { unknown: "Inspect did not run the call" };
const TIMED_OUT = { unknown: "the call timed out" };

/** A tool's own error keeps its message. Inspect words every other kind itself. */
function outputOfError(error: Json): ArchivedOutput {
  const [type, message] = [stringAt(error, "type"), stringAt(error, "message")];
  if (type === "parsing" || type === "approval" || message?.startsWith("Not executed:")) return NEVER_RUN;
  if (type === "cancelled") return { unknown: CANCELLED };
  if (type === "timeout") return TIMED_OUT;
  if (type === "limit" || type === "output_limit") return UNKNOWN_OUTPUT.truncated;
  return (type ?? "unknown") === "unknown" ? outputOf(message) : { unknown: `Inspect rewrote the error (${type})` };
}

function outputOfEvent(event: Json, attachments: Attachments): ArchivedOutput {
  if (memberOf(event, "pending")) return UNKNOWN_OUTPUT.noResult;
  const error = memberOf(event, "error");
  if (error) return outputOfError(attachments.resolve(error) ?? {});
  // An exception that ended the sample leaves an empty result behind.
  if (memberOf(event, "failed")) return UNKNOWN_OUTPUT.notCaptured;
  return memberOf(event, "truncated")
    ? UNKNOWN_OUTPUT.truncated
    : outputOf(attachments.resolve(memberOf(event, "result")));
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
    step: {
      action,
      output: outputOfEvent(event, attachments),
      ...(skip && { skip }),
      ...loggedBetween(stampOf(event), isoStamp(memberOf(event, "completed"))),
    },
    leftOut: memberOf(event, "agent") || memberOf(event, "agent_span_id") ? "hand-off to another agent" : undefined,
    onlyIn: "events",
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
    return {
      ...event,
      output: resolved === undefined ? UNKNOWN_OUTPUT.notCaptured : error ? outputOfError(error) : event.output,
    };
  });
}

/** Events give the order and what really ran. A call that only the messages have goes before the next one in both. */
function merge(fromMessages: View[], fromEvents: View[]): View[] {
  const keyOf = ({ id, step }: View) => `${step.action.tool}\n${id}`;
  const unmatched = ListsByKey.of(fromEvents.toReversed(), keyOf);
  const before = new Map<View, View[]>();
  let messagesOnly: View[] = [];
  for (const view of fromMessages) {
    const twin = unmatched.get(keyOf(view))?.pop();
    if (!twin) {
      messagesOnly.push({ ...view, onlyIn: "messages" });
      continue;
    }
    twin.step.turn = view.step.turn;
    twin.onlyIn = undefined;
    before.set(twin, messagesOnly);
    messagesOnly = [];
  }
  return [...fromEvents.flatMap((view) => [...(before.get(view) ?? []), view]), ...messagesOnly];
}

/**
 * The `submit` of Inspect's own agents hands its answer back, and never reaches the environment. Under another name,
 * it shows by having been taken out of the messages, or by coming last.
 */
function isSubmission({ step: { action, output }, onlyIn }: View, isLast: boolean): boolean {
  if (action.kind !== "call" || !("text" in output)) return false;
  const echoes = action.arguments === JSON.stringify({ answer: output.text });
  return echoes && (action.tool === "submit" || onlyIn === "events" || isLast);
}

/** Inspect logs an event for each call that it starts. An agent behind its bridge runs calls itself, without any. */
function neverStarted(views: View[], hasEvents: boolean): Set<View> {
  const eventless = views.filter(({ onlyIn }) => onlyIn === "messages");
  const unanswered = eventless.filter(({ step }) => step.output === UNKNOWN_OUTPUT.noResult);
  const ranUnseen = eventless.some(({ step }) => step.output !== UNKNOWN_OUTPUT.noResult && step.output !== NEVER_RUN);
  return new Set(hasEvents && !ranUnseen ? unanswered : []);
}

export function stepsOfSample(sample: Json, builder: RunBuilder): Paired {
  const attachments = new Attachments(memberOf(sample, "attachments") ?? memberOf(sample, "transcript", "content"));
  const said = listAt(sample, "messages").flatMap((message) => logEvents(message, attachments, builder));
  const calls = said.filter((event): event is CallEvent => event.kind === "call");
  const { steps: paired, orphans } = pairCalls(said);
  const events = [...toolEvents([...listAt(sample, "events"), ...listAt(sample, "transcript", "events")])];
  checkLimit("steps", events.length, "the run is over");
  const views = merge(
    paired.map((step, index) => ({ id: scalarText(calls[index]?.id), step })),
    events.map((event) => viewOfEvent(event, attachments)),
  );
  const steps: Step[] = [];
  let turn = -1;
  let previous: number | undefined;
  const hasModelEvents = listAt(sample, "events").some((event) => stringAt(event, "event") === "model");
  const unstarted = neverStarted(views, events.length > 0 || hasModelEvents);
  for (const view of views) {
    const { step, leftOut } = view;
    const neverRun = step.output === NEVER_RUN || unstarted.has(view) ? "call that Inspect did not run" : undefined;
    const submitted = isSubmission(view, view === views.at(-1)) ? "answer given through Inspect's submit" : undefined;
    const why = leftOut ?? neverRun ?? submitted;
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
