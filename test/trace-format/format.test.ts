import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ArchiveFile } from "../../src/core/archive/archive-file.js";
import type { Trace } from "../../src/core/trace/trace.js";
import { encodeTrace } from "../../src/core/trace-format/encode.js";
import { traceJsonSchema } from "../../src/core/trace-format/lines.js";
import { samerunFormat } from "../../src/core/trace-format/reader.js";
import { TraceFile, traceFileName } from "../../src/core/trace-format/trace-file.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { arbitraryTrace } from "./arbitrary-trace.js";

const path = join(tempFolder(), "runs.jsonl");

async function read(content?: string | Buffer) {
  if (content !== undefined) writeFileSync(path, content);
  const file = new ArchiveFile(path);
  const result = { detected: await samerunFormat.detect(file), traces: [] as Trace[], problems: [] as string[] };
  for await (const item of samerunFormat.read(file)) {
    if ("trace" in item) result.traces.push(item.trace);
    if ("unreadable" in item) result.problems.push(item.unreadable);
  }
  return result;
}

/** Written by the first release. Every later one must read it. */
const LINES = [
  '{"samerun":1,"type":"run","id":"pay-1","family":"pay","settings":{"seed":7},"task":{"owes":25.0}}',
  '{"type":"note","name":"replies","value":{"content":"Paying €25."}}',
  '{"type":"step","step":1,"tool":"pay","arguments":{"amount":25.0},"output":"paid"}',
  '{"type":"step","step":2,"code":"print(1)","output":""}',
  '{"type":"state","after":2,"whole":true,"tables":{"payments":{"form":"rows","content":[[25.0]]}}}',
  '{"type":"end","steps":2,"verdict":{"success":true},"deltas":{"bank":"+1"}}',
];
const RUN = `${LINES.join("\n")}\n`;
const TRACE: Trace = {
  id: "pay-1",
  source: path,
  family: "pay",
  task: '{"owes":25.0}',
  settings: { seed: 7 },
  annotations: '{"replies":[{"content":"Paying €25."}]}',
  steps: [
    { action: { kind: "call", tool: "pay", arguments: '{"amount":25.0}' }, output: { text: "paid" } },
    { action: { kind: "cell", code: "print(1)" }, output: { text: "" } },
  ],
  archived: {
    states: [{ after: 2, whole: true, tables: { payments: { form: "rows", json: "[[25.0]]" } } }],
    verdict: { success: true },
    deltas: { bank: "+1" },
  },
};

describe("the trace format", () => {
  test("any traces come back as they were written", async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(arbitraryTrace, { minLength: 1, maxLength: 3 }), async (traces) => {
        const expected = traces.map((trace) => ({ ...trace, source: path }));
        const result = await read(traces.map(encodeTrace).join(""));
        expect(result).toEqual({ detected: "archive", problems: [], traces: expected });
      }),
      { numRuns: 200 },
    );
  });

  test.each([
    ["as written", RUN],
    ["with a byte order mark, CRLF and blank lines", `\ufeff\r\n${LINES.join("\r\n\r\n")}`],
    ["gzipped", gzipSync(RUN)],
    ["in UTF-16", Buffer.from(`\ufeff${RUN}`, "utf16le")],
    ["as one list", `[\n${LINES.join(",\n")}\n]`],
    ["over several lines", RUN.replaceAll('{"', '{\n  "')],
  ])("version 1 is read %s", async (_, content) => {
    expect(await read(content)).toEqual({ detected: "archive", problems: [], traces: [TRACE] });
  });

  test("a run cut at any byte is incomplete, and costs nothing to a run appended later", async () => {
    const bytes = Buffer.from(RUN);
    for (let length = (LINES[0] as string).length; length < bytes.length - 1; length++) {
      writeFileSync(path, bytes.subarray(0, length));
      const alone = await read();
      expect(alone.problems).toEqual([]);
      expect(alone.traces[0]).toMatchObject({ incomplete: expect.any(String), stepsUnknown: expect.any(String) });
      expect(alone.traces[0]?.archived.verdict).toBeUndefined();
      const file = new TraceFile(path);
      file.write(TRACE);
      file.close();
      expect((await read()).traces).toEqual([alone.traces[0], TRACE]);
    }
  });

  test.each([
    ['"samerun":1', '"samerun":2', /line 1: it is in version 2 of the trace format.*upgrade/],
    ['"id":"pay-1",', "", /line 1: field "id"/],
    ['"seed":7', '"seed":[7]', /line 1: field "settings.seed"/],
    ['"output":"paid"', '"output":5', /line 3: field "output".*in run "pay-1"/],
    [',"output":"paid"', "", /line 3: field "output"/],
    ['{"amount":25.0}', '"{amount"', /line 3: field "arguments"/],
    ['"tool":"pay"', '"tool":pay', /line 3, column \d+/],
    [`${LINES[2]}\n`, "", /line 3: field "step": expected 1, not 2/],
    ['"after":2', '"after":3', /line 5: field "after"/],
    [',"content":[[25.0]]', "", /line 5: field "tables.payments"/],
    ['"steps":2', '"steps":3', /line 6: field "steps"/],
    ['"verdict"', '"verdit"', /line 6: .*"verdit"/],
    ['"type":"note"', '"type":"remark"', /line 2: field "type"/],
    [`${LINES[0]}\n`, "", /line 1: a "note" line needs a "run" line/],
  ])("%s changed to %s costs that run alone, and the message names the place", async (from, to, message) => {
    const result = await read(RUN.replace(from, to) + RUN);
    expect(result).toEqual({ detected: "archive", problems: [expect.stringMatching(message)], traces: [TRACE] });
  });

  test("a broken last line is warned of", async () => {
    writeFileSync(path, RUN.replace(/}\n$/, ",}\n"));
    const first = await samerunFormat.read(new ArchiveFile(path))[Symbol.asyncIterator]().next();
    expect(first.value).toEqual({
      warning: expect.stringMatching(/^line 6, column \d+: .*"pay-1" is read as cut short/),
    });
  });

  test("other JSON that mentions samerun is not taken for a trace", async () => {
    expect((await read('{"name":"samerun","samerun":"0.1.0"}')).detected).toBeUndefined();
  });

  test("file names stay in their folder and differ for different ids", () => {
    const names = ["a", "A", "../a", "a/b", "a-b", ".", "x".repeat(500)].map(traceFileName);
    expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(names.length);
    for (const name of names) expect(name).toMatch(/^\w[\w.-]{0,150}\.jsonl$/);
  });
});

test("each of two damaged runs in a row is reported, with a number as it was spelled", async () => {
  const { traces, problems } = await read(RUN.replace('"step":2', '"step":2.0') + RUN.replace('"id":', "") + RUN);
  expect(traces).toHaveLength(1);
  expect(problems).toEqual([
    expect.stringMatching(/^line 4: field "step": expected a whole number of up to 15 plain digits, not 2.0/),
    expect.stringMatching(/^line 7, column/),
  ]);
});

describe("the published schema", () => {
  const published = JSON.parse(readFileSync(join(projectRoot, "schemas/trace.schema.json"), "utf8"));
  const accepts = new Ajv2020({ allowUnionTypes: true }).compile(published);

  test("is current (docs/testing.md has the command that renews it)", () => {
    expect(published).toEqual(traceJsonSchema());
  });

  test("accepts the lines that we write, and not malformed ones", () => {
    fc.assert(
      fc.property(arbitraryTrace, (trace) => {
        const lines = encodeTrace(trace).trimEnd().split("\n");
        for (const line of lines.filter((each) => !/NaN|Infinity/.test(each))) {
          expect(accepts(JSON.parse(line)), line).toBe(true);
        }
      }),
    );
    expect(accepts({ samerun: 1, type: "run", id: "a", settings: { seed: [] } })).toBe(false);
    expect(accepts({ type: "state", after: 0, tables: { a: { form: "list" } } })).toBe(false);
    expect(accepts({ type: "end" })).toBe(false);
  });
});
