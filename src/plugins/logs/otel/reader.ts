import type { ArchiveFile, Format, JsonRecord, ReadItem } from "../../../plugin.js";
import { orUnreadable, RunBuilder, unknownDialect } from "../runs.js";
import { runsOf, taskOf } from "./conversations.js";
import { foreignCallOf } from "./model-spans.js";
import { stepsOfSpans } from "./span-steps.js";
import { type Span, spansIn } from "./spans.js";

type Broken = Extract<JsonRecord, { error: string }>;

const TRACE_ID = /"trace_?id"\s*:\s*"(?:0x)?([\da-f]{32})"/gi;
/** A broken line that does not look like JSON is only something that the program printed among its spans. */
const PIECE_OF_JSON = /^\s*[[{]|[\]}]\s*$/;
const OF_AN_AGENT = /^(gen_ai|openinference|ai|llm|traceloop|mlflow|langfuse|langsmith)\./;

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

/** What shows that a span is of a tool call, or of a reply that made one, in a run where none could be read. */
function signOfCall(span: Span): string | undefined {
  const tells = ([key, value]: [string, unknown]) =>
    /finish_?reasons?$/i.test(key)
      ? /tool|function/i.test(String(value))
      : /(kind|type)$/i.test(key) && /^tool(.?call)?$/i.test(String(value));
  return foreignCallOf(span) ?? Object.entries(span.attributes).find(tells)?.[0];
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
  for (const [id, { spans: ofRun, startsMidway }] of runsOf([...spans.values()].sort(byStart))) {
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
    yield* orUnreadable(`run ${id}`, () => {
      const found = stepsOfSpans(ofRun.sort(byStart));
      const sign = found.steps.length === 0 && ofRun.map(signOfCall).find(Boolean);
      if (sign) throw unknownDialect(sign);
      for (const step of startsMidway ? found.steps : [])
        step.doubt ??= "the run continues calls that are not in the log";
      return builder.trace({ id, orphans: 0, ...taskOf(ofRun), ...found, ...damage });
    });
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
