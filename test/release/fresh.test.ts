import { join } from "node:path";
import { describe, it } from "vitest";
import { projectRoot, shared } from "../helpers/files.js";
import { unpackSource } from "../helpers/sources.js";
import { expectFreshToAgree } from "../scale/fresh.js";
import { expectWarmAsFresh } from "../state/warm-and-fresh.js";

const sampleOf = (name: string, size: number) => [
  join(shared, "archives", name),
  "--sample",
  String(size),
  "--control",
  "N",
];

describe("--fresh gives the default's result for every check", () => {
  it("on the shipped traces", () => expectFreshToAgree([join(projectRoot, "traces")]));

  it.skipIf(!shared).each([
    ["bfcl/v3", 30],
    ["bfcl/v4", 8],
    ["agentdojo", 20],
  ])("on a sample of %s (needs SAMERUN_ARCHIVES)", (name, size) => expectFreshToAgree(sampleOf(name, size)));

  it.skipIf(!shared)("on a sample of tau-bench (needs SAMERUN_ARCHIVES)", () =>
    expectFreshToAgree([...sampleOf("tau-bench", 5), "--runtime", unpackSource("tau-bench-7362a17")], "unknown"),
  );
});

describe("generated environments give the same evidence warm as with --fresh, in any order of cases", () => {
  it("in Python", () => expectWarmAsFresh("Python", 8));
  it("in JavaScript", () => expectWarmAsFresh("JavaScript", 3));
});
