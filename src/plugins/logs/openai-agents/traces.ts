/** The OpenAI Agents SDK's own traces, as `export()` gives them. Traces that share a `group_id` are one run. */
import { z } from "zod";
import {
  type ArchivedOutput,
  type ArchiveFile,
  callEvent,
  checkLimit,
  type Format,
  InputError,
  type Json,
  listAt,
  loggedBetween,
  memberOf,
  outputOf,
  type ReadItem,
  schemas,
  stringAt,
  stringifyJson,
  UNKNOWN_OUTPUT,
  validate,
} from "../../../plugin.js";
import { DELEGATED, LEFT_OUT, type LoggedStep } from "../harnesses.js";
import { ListsByKey, NO_ARGUMENTS, orUnreadable, RunBuilder } from "../runs.js";

const SIGN = /"object"\s*:\s*"trace(\.span)?"/;
/** A span has the `str` of a structured output, and not the text that the model was given. */
const STRUCTURED = /^\[?(type='(text|image|file)' |ToolOutput\w+\(|\{'type': '(text|image|file)', )/;
const IN_DOUBT = "its run ended without a result, so it may have waited for approval";

const traceItem = z.object({ id: z.string(), group_id: z.string().nullish(), metadata: schemas.object.nullish() });

const spanItem = z.object({
  id: z.string(),
  trace_id: z.string(),
  parent_id: z.string().nullish(),
  started_at: schemas.clock,
  ended_at: schemas.clock.nullish(),
  span_data: z.object({
    type: z.string(),
    name: z.string().nullish(),
    input: schemas.json.optional(),
    output: schemas.json.optional(),
    data: schemas.json.optional(),
  }),
  error: schemas.json.optional(),
});

interface Span {
  id: string;
  parent: string;
  /** Milliseconds, with their fraction. */
  start: number;
  stamps: Pick<LoggedStep, "loggedAt">;
  /** Only of a function's span. */
  call?: { tool: string; input: Json | undefined; output: Json | undefined; failed: boolean };
  /** It is a turn of the model, which holds that turn's calls. */
  isTurn: boolean;
  /** It is an agent's run, or holds one. */
  isAgent: boolean;
  /** Releases that count cache writes leave out only a result of None. Earlier ones left out any empty one. */
  keepsEmptyResults: boolean;
}

function spanOf(item: z.output<typeof spanItem>): Span {
  const { type, name, input, output, data } = item.span_data;
  if (type === "function" && !name) throw new InputError('a function\'s span has no "name"');
  return {
    id: item.id,
    parent: item.parent_id ?? "",
    start: Date.parse(item.started_at.trim()) + Number(`0.${/\.\d{3}(\d+)/.exec(item.started_at)?.[1] ?? 0}`),
    stamps: loggedBetween(item.started_at, item.ended_at ?? undefined),
    ...(type === "function" && name && { call: { tool: name, input, output, failed: Boolean(item.error) } }),
    isTurn: stringAt(data, "sdk_span_type") === "turn",
    isAgent: type === "agent" || stringAt(data, "sdk_span_type") === "task",
    keepsEmptyResults: memberOf(data, "usage", "cache_write_input_tokens") !== undefined,
  };
}

function outputOfCall({ output, failed }: NonNullable<Span["call"]>, turn: Span | undefined): ArchivedOutput {
  if (output == null) return turn?.keepsEmptyResults && !failed ? { text: "None" } : UNKNOWN_OUTPUT.notCaptured;
  return typeof output === "string" && STRUCTURED.test(output) ? UNKNOWN_OUTPUT.notCaptured : outputOf(output);
}

function stepsOf(given: Span[]): LoggedStep[] {
  const byId = new Map(given.map((span) => [span.id, span]));
  const spans = [...byId.values()].sort((left, right) => left.start - right.start);
  const calls = spans.flatMap((span) => (span.call ? { ...span, call: span.call } : []));
  checkLimit("steps", calls.length, "the run is over");
  const ranAgents = new Set(spans.flatMap(({ parent, isAgent }) => (isAgent ? parent : [])));
  const keyOf = ({ call }: Span) => stringifyJson([call?.tool ?? "", call?.input ?? ""]);
  const lastWithKey = new Map(calls.map((span) => [keyOf(span), span.id]));
  const lastStart = new Map(spans.flatMap(({ parent, start, call }) => (call ? [] : [[parent, start] as const])));
  const turns = new Map<string, number>();

  return calls.map((span): LoggedStep => {
    const { call, parent } = span;
    const turn = byId.get(parent)?.isTurn ? byId.get(parent) : undefined;
    const turnKey = turn?.id ?? span.id;
    turns.set(turnKey, turns.get(turnKey) ?? turns.size);
    const { arguments: json, skip } = callEvent("", call.tool, call.input);
    const step = {
      action: { kind: "call", tool: call.tool, arguments: json } as const,
      output: outputOfCall(call, turn),
      turn: turns.get(turnKey),
      ...span.stamps,
    };
    if (call.input == null) return { ...step, skip: NO_ARGUMENTS };
    if (skip) return { ...step, skip };
    if (ranAgents.has(span.id)) return { ...step, ...DELEGATED };
    // A call that waits for approval has a span without a result too, but then the model has no further turn.
    const wentOn = (lastStart.get(turn?.parent ?? parent) ?? 0) > span.start;
    if (call.output != null || call.failed || wentOn) return step;
    return lastWithKey.get(keyOf(span)) === span.id
      ? { ...step, skip: IN_DOUBT }
      : { ...step, leftOut: LEFT_OUT.paused };
  });
}

/** A line is one item, or a batch of them as it is uploaded. */
const itemsIn = (row: Json) =>
  memberOf(row, "object") === undefined && memberOf(row, "data") ? listAt(row, "data") : [row];

async function* read(file: ArchiveFile): AsyncGenerator<ReadItem> {
  const traces = new Map<string, z.output<typeof traceItem>>();
  const spans = new ListsByKey<Span>();
  let gap: string | undefined;
  for await (const record of file.rows()) {
    const place = `line ${record.line}`;
    try {
      if ("error" in record) throw new InputError(record.error);
      for (const item of itemsIn(record.value)) {
        if (stringAt(item, "object") === "trace") {
          const trace = validate(traceItem, item, place);
          traces.set(trace.id, trace);
        } else {
          const span = validate(spanItem, item, place);
          spans.add(span.trace_id, spanOf(span));
        }
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      gap ??= `${place} of the log is unreadable`;
      yield { unreadable: error.message.startsWith(place) ? error.message : `${place}: ${error.message}` };
    }
  }
  const builder = new RunBuilder(file);
  for (const [id, members] of ListsByKey.of(
    new Set([...traces.keys(), ...spans.keys()]),
    (each) => traces.get(each)?.group_id || each,
  )) {
    const task = stringifyJson(members.map((each) => traces.get(each)?.metadata).find(Boolean) ?? {});
    const steps = () => stepsOf(members.flatMap((each) => spans.get(each) ?? []));
    yield* orUnreadable(`run ${id}`, () => builder.trace({ id, task, gap, steps: steps(), orphans: 0 }));
  }
  yield* builder.warnings();
}

export const agentTracesFormat: Format = {
  name: "openai-agents-traces",
  description: "the OpenAI Agents SDK's traces",
  async detect(file) {
    const first = await file.first();
    const [item] = [first ?? []].flat().slice(0, 1).flatMap(itemsIn);
    const isOwn =
      first === undefined
        ? SIGN.test(await file.head()) && /^\s*[[{]/.test(await file.head())
        : /^trace(\.span)?$/.test(stringAt(item, "object") ?? "");
    return isOwn ? "archive" : undefined;
  },
  read,
};
