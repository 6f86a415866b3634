import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, it } from "vitest";
import { loadProbe } from "../../src/analyses/probe/load-probe.js";
import { actionOf } from "../../src/analyses/probe/schema.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { probeFile } from "./probe.js";

const continuation = [{ tool: "ping" }];

it.each(readdirSync(join(projectRoot, "probes")))("loads the shipped %s by its name", async (file) => {
  expect((await loadProbe(basename(file, ".json"))).file.name).toBe(basename(file, ".json"));
});

it("keeps the spelling of arguments, in a file with a BOM and CRLF", async () => {
  const text = '\ufeff{"name": "pay",\r\n"continuation": [{"tool": "pay", "arguments": {"2": 25.0, "1": 1}}]}\r\n';
  const probe = await loadProbe(join(tempFolder({ "pay.json": text }), "pay.json"));
  expect(probe.programFor("constructor")?.continuation.map(actionOf)).toEqual([
    { kind: "call", tool: "pay", arguments: '{"2":25.0,"1":1}' },
  ]);
});

it("finds a contract or a control beside the file, and lets options override it", async () => {
  const path = probeFile({
    continuation,
    qualify: { contract: "loose.json" },
    sides: [{}, { control: "./late.json" }],
  });
  expect((await loadProbe(path)).programFor(undefined)).toMatchObject({
    qualify: { contract: join(dirname(path), "loose.json"), equalRows: true },
    sides: [{ control: "N" }, { control: join(dirname(path), "late.json") }],
  });
  expect((await loadProbe(path, { controls: ["U"], contract: "output", at: 0 })).programFor(undefined)).toMatchObject({
    qualify: { contract: "output" },
    at: 0,
    sides: [
      { control: "U", repetitionOffset: 0 },
      { control: "U", repetitionOffset: 1 },
    ],
  });
});

it.each([
  [{}, 'field "continuation": expected a list'],
  [{ continuation: [] }, 'field "continuation"'],
  [{ continuation: [{ cell: "1", tool: "a" }] }, 'field "continuation[0]": give exactly one of "cell", "tool"'],
  [{ continuation, arms: [{ name: "a", do: [{ sed: 1 }] }] }, 'field "arms[0].do[0]": Unrecognized key: "sed"'],
  [{ continuation, arms: [{ name: "a" }, { name: "a" }] }, "two arms have the same name"],
  [{ continuation, setup: [{ bind: "a" }] }, '"bind" goes with one of "to" and "value"'],
  [{ continuation, setup: [{ bind: "a; b", to: "c" }] }, "expected the name of a variable"],
  [{ continuation, setup: [{ clock: "soon" }] }, 'expected "pinned" or an ISO time'],
  [{ continuation, sides: [{}] }, 'field "sides"'],
  [{ continuation, kind: "search" }, 'a probe of the kind "search" has none'],
  [{ continuation, version: 2 }, "upgrade samerun"],
])("names the field of %j", async (fields, message) => {
  await expect(loadProbe(probeFile(fields))).rejects.toThrow(message);
});

it("names the shipped probes, and options that do not apply", async () => {
  await expect(loadProbe("rng")).rejects.toThrow(/there is no probe "rng"\. Use .*rng-alignment/);
  await expect(loadProbe("rng-alignment", { budget: 5 })).rejects.toThrow("--budget does not apply");
  await expect(loadProbe("rng-alignment", { controls: ["N", "C", "H"] })).rejects.toThrow("one control or two");
});
