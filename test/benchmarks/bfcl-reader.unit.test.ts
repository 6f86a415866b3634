import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ArchiveFile } from "../../src/core/archive/archive-file.js";
import { bfclFormat } from "../../src/plugins/bfcl/format.js";
import { readInferenceLog } from "../../src/plugins/bfcl/inference-log.js";
import { stepsOf } from "../formats/read.js";
import { jsonLines } from "../helpers/files.js";
import { readWith } from "./bfcl-agentdojo-helpers.js";
import { archive, farewell, RESULT, reply, row, SCORE, scores, state, turn } from "./bfcl-files.js";

const read = (files: Record<string, string | Uint8Array>) => readWith(bfclFormat, archive(files));
const readRow = async (value: unknown) => (await read({ [RESULT]: jsonLines([value]) })).traces[0];
const three = jsonLines([row(0), row(1), row(2)]);

async function successes(files: Record<string, string | Uint8Array>) {
  return (await read(files)).traces.map(({ archived }) => archived.verdict?.success);
}

describe("BFCL logs", () => {
  it("gives steps, decoded calls and the states between turns", async () => {
    const first = turn(reply(["cd(folder='a')", "ok"], ["ls()", ""]), farewell);
    const trace = await readRow(row(5, [state({ n: 0 }), first, state({ n: 1 }), turn(reply(["pwd()"])), state({})]));
    expect(trace).toMatchObject({ id: "bfcl-v4/my-model/multi_turn_base_5", family: "multi_turn_base", release: "v4" });
    expect(stepsOf(trace)).toEqual([
      "cd(folder='a') -> ok",
      "ls() -> ",
      "pwd() -> ?the log has no result for this call",
    ]);
    expect(trace?.steps.map(({ action, turn }) => `${action.tool} ${turn}`)).toEqual(["cd 0", "ls 0", "pwd 2"]);
    expect(trace?.archived.states?.map(({ after }) => after)).toEqual([0, 2, 3]);
    expect(JSON.parse(trace?.archived.decoded ?? "")).toEqual([[["cd(folder='a')", "ls()"], null], [["pwd()"]]]);
  });

  it("keeps the spelling of numbers in a state", async () => {
    const text = jsonLines([row(0, [state({ n: 25 }), turn(farewell)])]).replace('"n":25', '"n":25.0,"2":1,"1":2');
    const { traces } = await read({ [RESULT]: text });
    expect(traces[0]?.archived.states?.[0]?.tables.MessageAPI?.json).toBe('{"n":25.0,"2":1,"1":2}');
  });

  it("keeps archived outputs, states and scores out of the task", async () => {
    const log = [state({ n: "SECRET" }), turn(reply(["pwd()", "SECRET"]))];
    const { traces } = await read({ [RESULT]: jsonLines([row(0, log)]), [SCORE]: scores(1, 0) });
    expect(Object.keys(JSON.parse(traces[0]?.task ?? ""))).toEqual(["id", "model", "replies", "calls"]);
    expect(traces[0]?.task).not.toContain("SECRET");
  });

  it("reads calls in the order of their replies, however the keys are sorted", () => {
    fc.assert(
      fc.property(fc.array(fc.string({ minLength: 1 }), { minLength: 1, maxLength: 25, size: "max" }), (codes) => {
        const entries = Object.entries(turn(...codes.map((code) => reply([code, code]))));
        const log = readInferenceLog([Object.fromEntries(entries.sort())], "");
        expect(typeof log !== "string" && log.steps.map(({ output }) => output)).toEqual(
          codes.map((text) => ({ text })),
        );
      }),
    );
  });

  it.each([
    ["no log", { ...row(0), inference_log: undefined }],
    ["an empty log", row(0, [])],
    ["a failed inference", { id: "multi_turn_base_0", result: "Error during inference: timeout" }],
    ["a reply without its decoding", row(0, [turn([{ role: "assistant", content: "ls()" }])])],
    ["a result without a call", row(0, [turn([...farewell, { role: "tool", content: "x" }])])],
    ["a log that lacks a turn", { ...row(0), result: [["call"], ["call"]] }],
  ])("does not take %s for a run without calls", async (_, value) => {
    const trace = await readRow(value);
    expect(trace?.stepsUnknown).toMatch(/log/);
    expect(trace.archived.decoded).toBeUndefined();
  });

  it("lists each bad row with its line, and reads the rest", async () => {
    const text = `${jsonLines([row(0), { id: "multi_turn_base_1" }, row(2, [7]), row(3)])}{"id": "multi_tu`;
    const { traces, unreadable } = await read({ [RESULT]: text });
    expect(traces.map(({ id }) => id.at(-1))).toEqual(["0", "3"]);
    expect(unreadable).toEqual([
      expect.stringMatching(/^line 2: field "result"/),
      expect.stringMatching(/^line 3, inference_log\[0\]/),
      expect.stringMatching(/^line 5, column/),
    ]);
    expect((await read({ [RESULT]: "" })).unreadable).toEqual([expect.stringContaining("empty")]);
  });
});

describe("BFCL scores", () => {
  const name = (kind: string) => `BFCL_v3_multi_turn_base_${kind}.json`;

  it.each([
    ["result/m", "score/m"],
    ["result/m/multi_turn", "score/m"],
    ["result/org/m", "score/org/m"],
    ["eng_result/m", "eng_score/m"],
    ["result_x_small/m/multi_turn", "eval_x_small/m/multi_turn"],
    ["loose", "loose"],
  ])("finds those of %s in %s", async (results, scored) => {
    const files = { [join(results, name("result"))]: three, [join(scored, name("score"))]: scores(3, 1) };
    expect(await successes(files)).toEqual([true, false, true]);
  });

  it("reads gzip, and takes the first row of an id that is listed twice", async () => {
    const { traces } = await read({ [`${RESULT}.gz`]: gzipSync(three), [`${SCORE}.gz`]: gzipSync(scores(3, 1, 1)) });
    expect(traces[1]?.archived.verdict).toEqual({ success: false, diagnostics: '{"row":0}' });
  });

  it("serves results that are a part of what was scored", async () => {
    expect(await successes({ [RESULT]: three, [SCORE]: scores(200, 2, 150) })).toEqual([true, true, false]);
  });

  it("never takes a case that may not have been scored for a pass", async () => {
    expect(await successes({ [RESULT]: three, [SCORE]: scores(2, 1) })).toEqual([undefined, false, undefined]);
    expect(await successes({ [RESULT]: three, [SCORE]: scores(3, 9) })).toEqual([undefined, undefined, undefined]);
    const repeated = jsonLines([row(0), row(1), row(0)]);
    expect(await successes({ [RESULT]: repeated, [SCORE]: scores(3) })).toEqual([undefined, true, undefined]);
  });

  it.each([
    ["lost a row", scores(3, 1, 2).replace(/[^\n]+\n$/, ""), "counts 2 failed, and it lists 1"],
    ["is cut short", scores(3, 1).slice(0, -9), "line 2"],
    ["is empty", "", "empty"],
  ])("gives no verdict, and says why, if the file %s", async (_, text, reason) => {
    const { traces, warnings } = await read({ [RESULT]: three, [SCORE]: text });
    expect(traces.map(({ archived }) => archived.verdict)).toEqual([undefined, undefined, undefined]);
    expect(traces[0]?.archived.absent?.verdict).toContain(reason);
    expect(warnings).toEqual([expect.stringContaining(reason)]);
  });

  it("says that there is no file", async () => {
    expect((await readRow(row(0)))?.archived.absent?.verdict).toContain("no score file");
  });
});

describe("BFCL files", () => {
  it.each([
    [RESULT, "", "archive"],
    ["renamed.jsonl", three, "archive"],
    [SCORE, scores(3), "companion"],
    ["data_overall.csv", "Rank,Model\n", "companion"],
    ["BFCL_v4_simple_python_result.json", '{"id": "simple_python_0", "result": []}', "companion"],
    ["chats.jsonl", '{"id": "a", "messages": []}', undefined],
  ])("detects %s", async (name, text, kind) => {
    expect(await bfclFormat.detect(new ArchiveFile(archive({ [name]: text })))).toBe(kind);
  });

  it("gives ids that depend neither on the path's spelling nor on a folder that names no model", async () => {
    const path = archive({ [RESULT]: three });
    const roundabout = `${dirname(path)}/../multi_turn/./${RESULT.split("/").at(-1)}`;
    expect((await readWith(bfclFormat, roundabout)).traces[0]?.id).toBe("bfcl-v4/my-model/multi_turn_base_0");
    const loose = await read({ "BFCL_v3_multi_turn_base_result.json": three });
    expect(loose.traces[0]?.id).toBe("bfcl-v3/multi_turn_base_0");
  });

  it("states the version that it assumes for a renamed file", async () => {
    const { traces } = await read({ "renamed.jsonl": three });
    expect(traces[0]?.assumptions).toEqual([{ text: expect.stringContaining("taken for v4") }]);
  });
});
