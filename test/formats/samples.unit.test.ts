import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { shared } from "../helpers/files.js";
import { read, readPath } from "./read.js";

const samples = join(shared, "formats");

function expectCounts(found: Awaited<ReturnType<typeof read>>, sample: string, runs: number, calls: number) {
  const steps = found.traces.flatMap((trace) => trace.steps);
  expect(found.unreadable).toEqual([]);
  expect(sample.startsWith(found.format)).toBe(true);
  expect([found.traces.length, steps.length]).toEqual([runs, calls]);
  expect(steps.filter((step) => "text" in step.output)).toHaveLength(calls);
  expect(steps.filter((step) => step.skip)).toHaveLength(sample.includes("code_execution") ? calls : 0);
  expect(found.traces.filter((trace) => trace.stepsUnknown)).toHaveLength(calls === 0 ? runs : 0);
}

describe.skipIf(!shared)("real logs (needs SAMERUN_ARCHIVES)", () => {
  it.each([
    ["openai-chat/followup-request.json", 1, 1],
    ["openai-chat/function_calling_simple.traj", 1, 5],
    ["openai-responses/followup-request.json", 1, 1],
    ["anthropic/followup-request.json", 1, 1],
    ["inspect/2025-05-12T20-27-36-04-00_browser.json", 1, 4],
    ["inspect/log_message_deduplication.eval", 1, 5],
    ["inspect/retry-2-then-success.eval", 1, 0],
    ["otel-genai/tempo_export_with_batches.json", 1, 1],
    ["otel-genai/pydantic_ai_live_spans.json", 1, 1],
    ["otel-genai/OPENAI_trace.json", 1, 2],
    ["mcp/mock_session.json", 1, 4],
  ])("%s has %i runs and %i answered calls", async (sample, runs, calls) => {
    expectCounts(await readPath(join(samples, sample)), sample, runs, calls);
  });

  it.each([
    ["openai-chat/test_compatible_api_with_tool_calls_without_id.yaml", 1, 1],
    ["openai-responses/test_openai_responses_model_retry.yaml", 1, 2],
    ["openai-responses/test_openai_conversation_id_tool_call_continuation.yaml", 1, 1],
    ["anthropic/test_multiple_parallel_tool_calls.yaml", 1, 4],
    ["anthropic/test_anthropic_code_execution_tool.yaml", 2, 2],
    ["mcp/test_mcptoolset_in_temporal_workflow.yaml", 1, 1],
  ])("the bodies of %s have %i runs and %i answered calls", async (sample, runs, calls) => {
    const cassette = parse(readFileSync(join(samples, sample), "utf8"));
    const body = (side) => side.parsed_body ?? side.body?.string ?? null;
    const pairs = cassette.interactions.map((each) => ({ request: body(each.request), response: body(each.response) }));
    const bodies = pairs.flatMap((pair) => [pair.request, pair.response]).filter(Boolean);
    for (const layout of [pairs, bodies, JSON.stringify(pairs), JSON.stringify(bodies), JSON.stringify(cassette)]) {
      expectCounts(await read(layout), sample, runs, calls);
    }
  });
});
