import { type ArchiveFile, type Format, type JsonRecord, type ReadItem, scalarText } from "../../../plugin.js";
import { ListsByKey, orUnreadable, RunBuilder } from "../runs.js";
import { foreignCallOf, stepsOfSpans } from "./span-steps.js";
import { type Span, spansIn } from "./spans.js";

type Broken = Extract<JsonRecord, { error: string }>;

const TRACE_ID = /"trace_?id"\s*:\s*"(?:0x)?([\da-f]{32})"/gi;
/** A broken line that does not look like JSON is only something that the program printed among its spans. */
const PIECE_OF_JSON = /^\s*[[{]|[\]}]\s*$/;
const OF_AN_AGENT = /^(gen_ai|openinference|ai)\./;

/** The traces that broken lines name, or "any" if there is no telling which lost spans. */
async function damagedTraces(file: ArchiveFile, broken: Broken[]): Promise<Set<string> | "any"> {
  if (broken.some(({ losesRest }) => losesRest)) return "any";
  const brokenLines = new Set(broken.map(({ line }) => line));
  const damaged = new Set<string>();
  for await (const { text, line } of brokenLines.size > 0 ? file.lines() : []) {
    if (!brokenLines.has(line)) continue;
    const ids = [...text.matchAll(TRACE_ID)].map((match) => String(match[1]).toLowerCase());
    if (ids.length === 0 && PIECE_OF_JSON.test(text)) return "any";
    for (const id of ids) damaged.add(id);
  }
  return damaged;
}

/** A span is exported after its children, so a batch that was cut short leaves a parent missing. */
function lacksParent(spans: Span[]): boolean {
  const present = new Set(spans.map(({ spanId }) => spanId));
  return spans.some(({ parentId }) => /[^0]/.test(parentId) && !present.has(parentId));
}

/** A run is a conversation where spans name one, and otherwise a trace. */
function runsOf(spans: Span[]): ListsByKey<Span> {
  const conversationOf = (span: Span) => scalarText(span.attributes["gen_ai.conversation.id"]);
  const runs = new ListsByKey<Span>();
  for (const [traceId, ofTrace] of ListsByKey.of(spans, (span) => span.traceId)) {
    const conversation = ofTrace.map(conversationOf).find(Boolean);
    for (const span of ofTrace) runs.add(conversation ?? (traceId || "1"), span);
  }
  return runs;
}

function byStart(left: Span, right: Span): number {
  return Number(left.start - right.start);
}

async function* readSpans(file: ArchiveFile): AsyncGenerator<ReadItem> {
  const builder = new RunBuilder(file);
  // An exporter that retries sends a span twice.
  const spans = new Map<string, Span>();
  const broken: Broken[] = [];
  for await (const record of file.records()) {
    if ("error" in record) {
      broken.push(record);
      yield { unreadable: record.error };
      continue;
    }
    for (const span of spansIn(record.value)) spans.set(`${span.traceId}/${span.spanId}/${span.start}`, span);
  }
  const damaged = await damagedTraces(file, broken);
  let runs = 0;
  for (const [id, ofRun] of runsOf([...spans.values()].sort(byStart))) {
    const isAgent = (span: Span) => Object.keys(span.attributes).some((key) => OF_AN_AGENT.test(key));
    if (!ofRun.some((span) => isAgent(span) || span.name.startsWith("execute_tool "))) {
      builder.leaveOut("trace without GenAI spans");
      continue;
    }
    const isDamaged =
      damaged === "any" || ofRun.some((span) => damaged.has(span.traceId)) || (damaged.size > 0 && lacksParent(ofRun));
    const foreign = ofRun.some(foreignCallOf) && "a model's span has a call in a form that samerun does not read";
    const gap = isDamaged ? "an unreadable line may hold its spans" : foreign;
    const damage = gap && { gap, gapAfter: 0 };
    yield* orUnreadable(`run ${id}`, () =>
      builder.trace({ id, orphans: 0, ...stepsOfSpans(ofRun.sort(byStart), builder), ...damage }),
    );
    runs++;
  }
  if (runs === 0 && broken.length === 0) {
    yield { unreadable: 'it holds no GenAI spans; a tool span has "gen_ai.operation.name": "execute_tool"' };
  }
  yield* builder.warnings();
}

export const otelFormat: Format = {
  name: "otel",
  description: "OpenTelemetry GenAI spans: OTLP JSON, Tempo's export or an SDK's dump",
  async detect(file) {
    const [span] = spansIn(await file.first());
    const isSpan = span && Object.keys(span.attributes).length + Number(span.start) > 0;
    return isSpan || /^\s*\{\s*"resource_?Spans"/i.test(await file.head()) ? "archive" : undefined;
  },
  read: readSpans,
};
