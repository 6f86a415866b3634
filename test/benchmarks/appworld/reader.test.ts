import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { ArchiveFile } from "../../../src/core/archive/archive-file.js";
import type { Trace } from "../../../src/core/trace/trace.js";
import { appWorldProvider } from "../../../src/plugins/appworld/index.js";
import { appWorldFormat } from "../../../src/plugins/appworld/reader.js";
import { stepsOf } from "../../formats/read.js";
import { tempFolder } from "../../helpers/files.js";
import { hasPython } from "../../helpers/machine.js";
import { readWith, specOf } from "../read-archive.js";
import { writeLog } from "./write-log.js";

const TASK = "exp/tasks/abc123_2";
const LOG = `${TASK}/logs/environment_io.md`;
const EVALUATION = "exp/evaluations/dev.json";
const REPORT = `${TASK}/evaluation/report.md`;
const DATABASES =
  "admin api_docs supervisor amazon phone file_system spotify venmo gmail splitwise simple_note todoist";
const STREAM = '["INSERT INTO t VALUES (?, ?)",[9007199254740993,5.0],false]\n';
const REQUEST = '{"method": "get", "url": "/venmo/x", "data": {"n": 5.0}}';

const report = (passed: number, failed: number) =>
  `── Overall Stats ──\nNum Passed Tests : ${passed}\nNum Failed Tests : ${failed}\nNum Total  Tests : ${passed + failed}\n── Passes ──`;
const evaluation = (result: object) => JSON.stringify({ aggregate: {}, individual: { abc123_2: result } }, null, 4);
const RESULT = { success: false, num_tests: 2, passes: [{ requirement: "a" }], failures: [{ requirement: "[b]" }] };

const FILES: Record<string, string> = {
  [LOG]: writeLog([{ code: "print(1)", output: "1" }]),
  [`${TASK}/logs/api_calls.jsonl`]: `${REQUEST}\n`,
  ...Object.fromEntries(DATABASES.split(" ").map((name) => [`${TASK}/dbs/${name}.jsonl`, ""])),
  [`${TASK}/dbs/venmo.jsonl`]: STREAM,
  [`${TASK}/version/code.txt`]: "0.1.3:abcdef0",
  [`${TASK}/version/data.txt`]: "0.1.0",
  [REPORT]: report(1, 1),
  [EVALUATION]: evaluation(RESULT),
};

/** The sample experiment, with some files replaced, or left out if undefined. */
function experiment(changes: Record<string, string | Uint8Array | undefined> = {}): string {
  const files = Object.entries({ ...FILES, ...changes }).filter(([, content]) => content !== undefined);
  return tempFolder(Object.fromEntries(files) as Record<string, string>);
}

async function traceOf(changes: Parameters<typeof experiment>[0] = {}, anchor = LOG): Promise<Trace> {
  const { traces } = await readWith(appWorldFormat, join(experiment(changes), anchor));
  return { ...(traces[0] as Trace), source: "" };
}

describe("the AppWorld reader", () => {
  it("reads every part of a task's folder, and counts each as an input", async () => {
    const root = experiment();
    const { traces, file } = await readWith(appWorldFormat, join(root, LOG));
    expect(traces).toMatchObject([
      {
        id: "appworld/exp/abc123_2",
        family: "abc123",
        release: "0.1.3",
        task: '{"id":"abc123_2","data_version":"0.1.0"}',
        assumptions: [{ setting: { key: "seed", value: 123 } }, { setting: { key: "timeout_seconds", value: 60 } }],
        apps: ["venmo"],
        restricted: true,
        archived: { requests: [REQUEST], deltas: { venmo: STREAM, admin: "" } },
      },
    ]);
    expect(stepsOf(traces[0])).toEqual(["print(1) -> 1"]);
    expect(Object.keys(traces[0]?.archived.deltas ?? {})).toHaveLength(12);
    expect([file.path, ...file.companions].sort()).toEqual(
      Object.keys(FILES)
        .map((name) => join(root, name))
        .sort(),
    );
  });

  it("takes one file of a run for the archive, and what else is AppWorld's for companions", async () => {
    const companions = [`${TASK}/logs/lm_calls.jsonl`, `${TASK}/checkpoints/1/venmo.jsonl`, "exp/metadata.json"];
    const data = ["data/base_dbs/venmo.db", "data/tasks/abc123_2/dbs/venmo.jsonl"];
    const others = ["run_1/logs/chat.jsonl", "other/data/runs.json", "other/evaluations/a.json", "other/tasks/b_1/c"];
    const added = [...companions, ...data, ...others];
    const root = experiment(Object.fromEntries(added.map((name) => [name, "{}"])));
    for (const name of [...Object.keys(FILES), ...added]) {
      const expected = name === LOG ? "archive" : others.includes(name) ? undefined : "companion";
      expect([name, await appWorldFormat.detect(new ArchiveFile(join(root, name)))]).toEqual([name, expected]);
    }
  });

  it("gives the same trace for files saved on Windows, or gzipped", async () => {
    const clean = await traceOf();
    const windows = Object.entries(FILES).map(([name, text]) => [name, `\ufeff${text}\n`.replaceAll("\n", "\r\n")]);
    expect(await traceOf(Object.fromEntries(windows))).toEqual(clean);
    const zipped = Object.entries(FILES).flatMap(([name, text]) => [
      [name, undefined],
      [`${name}.gz`, gzipSync(text)],
    ]);
    expect(await traceOf(Object.fromEntries(zipped), `${LOG}.gz`)).toEqual(clean);
  });

  it("still counts a run whose log is missing, empty or not text", async () => {
    const missing = await traceOf({ [LOG]: undefined }, `${TASK}/logs/api_calls.jsonl`);
    expect(missing.stepsUnknown).toBe("logs/environment_io.md is missing");
    expect((await traceOf({ [LOG]: "" })).stepsUnknown).toBe("logs/environment_io.md: it is empty");
    expect((await traceOf({ [LOG]: Buffer.from("caf\xe9", "latin1") })).stepsUnknown).toMatch(/not UTF-8/);
  });

  it.each([
    [undefined, "dbs/venmo.jsonl is missing"],
    [STREAM + STREAM.slice(0, 20), "dbs/venmo.jsonl: line 2 is not one whole JSON record"],
  ])("names a stream that it cannot use, and keeps the others", async (stream, reason) => {
    const { archived } = await traceOf({ [`${TASK}/dbs/venmo.jsonl`]: stream });
    expect(Object.keys(archived.deltas ?? {})).toHaveLength(11);
    expect(archived.absent).toMatchObject({ delta: reason, state: reason });
  });

  it("refuses a log outside a task's folder", async () => {
    const path = join(tempFolder({ "environment_io.md": FILES[LOG] ?? "" }), "environment_io.md");
    await expect(readWith(appWorldFormat, path)).rejects.toThrow(/put it at TASK_ID\/logs/);
  });

  it("marks a cell that AppWorld timed out, and hints at that timeout", async () => {
    const output = "Execution failed. Traceback:\nException: Execution timed out after 100 seconds.";
    const quoted = { code: "print(x)", output: "Execution timed out after 5 seconds." };
    const trace = await traceOf({ [LOG]: writeLog([quoted, { code: "loop()", output }]) });
    expect(trace.steps.map((step) => step.timedOut)).toEqual([undefined, true]);
    expect(appWorldProvider.hints?.(trace)).toEqual([expect.stringContaining("--set timeout_seconds=100")]);
    expect(appWorldProvider.hints?.({ ...trace, settings: { timeout_seconds: 100 } })).toEqual([]);
  });
});

describe("an AppWorld verdict", () => {
  const counts = { success: false, passed: 1, failed: 1, total: 2 };
  const tests = [
    { name: "a", passed: true },
    { name: "[b]", passed: false },
  ];

  it("has tests from the evaluation file, and only counts from the report", async () => {
    expect((await traceOf()).archived.verdict).toEqual({ ...counts, tests });
    expect((await traceOf({ [EVALUATION]: undefined })).archived.verdict).toEqual(counts);
    expect((await traceOf({ [EVALUATION]: '{"task_goal_completion": 0}' })).archived.verdict).toEqual(counts);
    const older = evaluation({ ...RESULT, success: undefined, passes_fully: false });
    expect((await traceOf({ [EVALUATION]: older, [REPORT]: undefined })).archived.verdict).toEqual({
      ...counts,
      tests,
    });
  });

  it.each([
    [{ [REPORT]: report(2, 0) }, /dev.json and evaluation\/report.md disagree/],
    [{ "exp/evaluations/on.json": evaluation({ ...RESULT, passes: [{ requirement: "c" }] }) }, /disagree/],
    [{ [REPORT]: undefined, [EVALUATION]: undefined }, /^evaluation\/report.md is missing$/],
    [{ [REPORT]: "Num Passed Tests : 1\n", [EVALUATION]: "{" }, /no line "Num Failed Tests"/],
  ])("is unknown where its sources disagree or fail (%#)", async (changes, reason) => {
    const { archived } = await traceOf(changes);
    expect(archived.verdict).toBeUndefined();
    expect(archived.absent?.verdict).toMatch(reason);
  });

  it("comes from the report, with a warning, if the evaluation file is damaged", async () => {
    const { traces, warnings } = await readWith(appWorldFormat, join(experiment({ [EVALUATION]: "{" }), LOG));
    expect([traces[0]?.archived.verdict, warnings]).toEqual([counts, [expect.stringMatching(/dev.json is damaged/)]]);
  });

  it("is read anew when the evaluation file has changed", async () => {
    const root = experiment({ [REPORT]: undefined });
    const success = async () => (await readWith(appWorldFormat, join(root, LOG))).traces[0]?.archived.verdict?.success;
    expect(await success()).toBe(false);
    writeFileSync(join(root, EVALUATION), evaluation({ success: true, passes: [], failures: [] }));
    expect(await success()).toBe(true);
  });
});

describe.skipIf(!hasPython)("AppWorld's runtime (needs Python)", () => {
  const root = tempFolder({ "data/base_dbs/x": "", "data/tasks/x": "" });

  it.each([
    [{ settings: { root: join(root, "none") } }, /no such folder.*--set root=DIR/],
    [{ settings: { root: tempFolder() } }, /no data\/base_dbs.*--set root=DIR/],
    [{ settings: { root }, release: "0.2.0" }, /made by AppWorld 0\.2\.0.*--runtime/],
    [{ settings: { root, timeout_seconds: 0.5 } }, /whole number of seconds/],
  ])("is refused with a remedy (%#)", async (trace, message) => {
    await expect(specOf("appworld", trace, {})).rejects.toThrow(message);
  });
});
