import { join } from "node:path";
import { describe, it } from "vitest";
import { projectRoot, shared } from "../helpers/files.js";
import { expectFreshToAgree } from "../scale/fresh.js";

const checkout = process.env.SAMERUN_TAU_BENCH;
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

  it.skipIf(!shared || !checkout)("on a sample of tau-bench (needs SAMERUN_ARCHIVES and SAMERUN_TAU_BENCH)", () =>
    expectFreshToAgree([...sampleOf("tau-bench", 5), "--runtime", checkout as string]),
  );
});
