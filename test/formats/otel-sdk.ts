import { ROOT_CONTEXT, type Span, trace } from "@opentelemetry/api";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";

type StartSpan = (name: string, attributes: Record<string, string | undefined>, parent?: Span) => Span;

/** The OTLP JSON that the real SDK exports for the spans that `work` makes. */
export async function otlp(work: (start: StartSpan) => void, attributeValueLengthLimit?: number): Promise<string> {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({
    spanProcessors: [new SimpleSpanProcessor(exporter)],
    ...(attributeValueLengthLimit && { spanLimits: { attributeValueLengthLimit } }),
  });
  const tracer = provider.getTracer("agent");
  work((name, attributes, parent) =>
    tracer.startSpan(name, { attributes }, parent && trace.setSpan(ROOT_CONTEXT, parent)),
  );
  await provider.forceFlush();
  return `${Buffer.from(JsonTraceSerializer.serializeRequest(exporter.getFinishedSpans()) ?? [])}\n`;
}

export const agent = { "gen_ai.operation.name": "invoke_agent" };

export const tool = (name: string, json?: string, result?: string) => ({
  "gen_ai.operation.name": "execute_tool",
  "gen_ai.tool.name": name,
  "gen_ai.tool.call.arguments": json,
  "gen_ai.tool.call.result": result,
});
