/** Which spans are one run, and what its task is. */
import { isJsonObject, type JsonObject, keysOf, objectOf, scalarText, stringifyJson } from "../../../plugin.js";
import { conversationIdOf } from "../metadata.js";
import { ListsByKey } from "../runs.js";
import { parsed } from "./envelopes.js";
import { historiesOf } from "./model-spans.js";
import { type Span, SpanTree } from "./spans.js";

const CONVERSATION_KEYS = [
  "gen_ai.conversation.id",
  "session.id",
  "langfuse.session.id",
  "gcp.vertex.agent.session_id",
];
const METADATA_KEY = /^(?:ai\.telemetry\.metadata|traceloop\.association\.properties|langsmith\.metadata)\.(.+)/s;

/** What the application attached to a span: one JSON attribute, or one attribute for each member. */
function metadataOf({ attributes }: Span): JsonObject | undefined {
  const whole = parsed(attributes.metadata);
  if (isJsonObject(whole)) return whole;
  const members = keysOf(attributes).flatMap((key) => {
    const name = METADATA_KEY.exec(key)?.[1];
    return name === undefined ? [] : [[name, attributes[key] ?? null] as const];
  });
  return members.length > 0 ? objectOf(members) : undefined;
}

/** The metadata of the earliest span that has some. */
export function taskOf(spans: Span[]): { task?: string } {
  const metadata = spans.map(metadataOf).find(Boolean);
  return metadata ? { task: stringifyJson(metadata) } : {};
}

function conversationOf(span: Span): string | undefined {
  const named = CONVERSATION_KEYS.map((key) => scalarText(span.attributes[key])).find(Boolean);
  return named ?? conversationIdOf(metadataOf(span)) ?? conversationIdOf(span.attributes);
}

/** A sub-agent may name a conversation of its own, so the outermost name counts. A span without one takes the first. */
function byConversation(spans: Span[]): ListsByKey<Span> {
  const tree = new SpanTree(spans);
  const names = new Map(spans.map((span) => [span, conversationOf(span)]));
  const outermost = spans.map((span) => [span, ...tree.above(span)].map((each) => names.get(each)).findLast(Boolean));
  const first = outermost.find(Boolean) ?? "";
  const groups = new ListsByKey<Span>();
  for (const [index, span] of spans.entries()) groups.add(outermost[index] ?? first, span);
  return groups;
}

export interface SpanRun {
  spans: Span[];
  /** Its first request already holds calls that no trace of the file shows. */
  startsMidway: boolean;
}

/** A run is a conversation where spans name one. Otherwise it is a trace, and those that carry on its history. */
export function runsOf(spans: Span[]): Map<string, SpanRun> {
  const runs = new Map<string, SpanRun>();
  const endingWith = new ListsByKey<string>();
  for (const [traceId, ofTrace] of ListsByKey.of(spans, (span) => span.traceId)) {
    for (const [name, group] of byConversation(ofTrace)) {
      const { before, after } = historiesOf(group);
      const id = name || (before && endingWith.get(before.key)?.pop()) || traceId || "1";
      if (!name && after) endingWith.add(after.key, id);
      const run = runs.get(id) ?? { spans: [], startsMidway: (before?.calls ?? 0) > 0 };
      runs.set(id, run);
      for (const span of group) run.spans.push(span);
    }
  }
  return runs;
}
