import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readBaselineFile, writeBaselineFile } from "../../src/analyses/check/baseline-file.js";
import { check, InputError } from "../../src/index.js";
import { tempFolder } from "../helpers/files.js";

const entry = (id: string) => ({ id, calls: "0", inputs: "{}", steps: [{}, { output: "10" }], end: {} });

function written(): string {
  const path = join(tempFolder(), "baseline.json");
  writeBaselineFile(path, [entry("b"), entry("a")]);
  return readFileSync(path, "utf8");
}

const saved = (text: string) => join(tempFolder({ "baseline.json": text }), "baseline.json");

it("is sorted, and reads the same with a byte order mark and CRLF", async () => {
  const read = await readBaselineFile(saved(`\ufeff${written().replaceAll("\n", "\r\n")}`));
  expect([...(read?.values() ?? [])]).toEqual([entry("a"), entry("b")]);
});

it.each([
  ["cut short", (text: string) => text.slice(0, 150), /damaged: .*baseline\.json: line \d+.*Restore it/],
  ["empty", () => "", /damaged: .*the file is empty/],
  ["left with merge markers", (text: string) => text.replace("\n", "\n<<<<<<< HEAD\n"), /conflict marker at line 2/],
  ["from a newer version", (text: string) => text.replace('"version": 1', '"version": 2'), /upgrade samerun/],
  ["without runs", (text: string) => JSON.stringify({ ...JSON.parse(text), runs: [] }), /would pass anything/],
  ["with a run twice", (text: string) => text.replace('"b"', '"a"'), /an id occurs twice/],
  ["another kind of file", () => '{"kind": "samerun-baseline"}', /is not a baseline of samerun check/],
])("refuses a baseline that is %s, even to update it", async (_, damage, message) => {
  const baseline = saved(damage(written()));
  for (const update of [false, true]) {
    const error = await check("runs", { baseline, update }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  }
});

it("says how to write a baseline that is missing", async () => {
  await expect(check("runs", { baseline: join(tempFolder(), "none.json") })).rejects.toThrow(/no baseline .*--update/);
});

it("leaves no draft behind if it cannot be written", () => {
  const folder = tempFolder({ "baseline.json/inside": "" });
  expect(() => writeBaselineFile(join(folder, "baseline.json"), [entry("a")])).toThrow(/cannot write the baseline/);
  expect(readdirSync(folder)).toEqual(["baseline.json"]);
});
