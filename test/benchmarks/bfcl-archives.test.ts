import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { type AuditJson, auditJson, rung } from "../helpers/cli.js";
import { shared, tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { changedChecks, checksOf, quickAudit, sharedArchive } from "./bfcl-agentdojo-helpers.js";
import { expectReference, expectSampleToAgree } from "./bfcl-reference.js";

describe.skipIf(!shared || !hasPython)("published BFCL archives (needs SAMERUN_ARCHIVES, and Python 3.11)", () => {
  // The release tests have all 600 cases. Task 109 is the one whose verdict the leak changed.
  it("finds the state that leaked between v3 cases, twice under both default controls", async () => {
    const sample = await auditJson([sharedArchive("bfcl/v3"), "--case", "**/multi_turn_*_10[5-9]"]);
    for (const control of ["N", "C"]) {
      expectSampleToAgree(sample, control);
      expect(rung(sample, "verdict", control)).toEqual([12, 3, 0]);
      expect(rung(sample, "repeatable", control)).toEqual([15, 0, 0]);
    }
  });

  it("replays all four v4 categories, and decodes where the release has the model's handler", async () => {
    const audit = await quickAudit(sharedArchive("bfcl/v4"));
    expect(rung(audit, "materialized")).toEqual([12, 4, 0]);
    expectReference(audit, "v4");
    for (const each of audit.cases) {
      expect(checksOf(each).decode).toBe(each.id.includes("claude") ? "match" : "unknown");
    }
  });

  it("never matches the output of a row without a log, and still grades standard function calls", async () => {
    const audit = await quickAudit(sharedArchive("bfcl/odd"), "--case", "**/multi_turn_base_?");
    expect(rung(audit, "output")).toEqual([0, 0, 20]);
    expect(rung(audit, "verdict")).toEqual([10, 0, 10]);
    expectSampleToAgree(audit);
  });

  it("runs v3 files on a v4 release, whose tasks have changed", async () => {
    const cases = ["--case", "**/multi_turn_base_?"];
    const audit = await quickAudit(sharedArchive("bfcl/v3"), ...cases, "--runtime", "bfcl-eval==2025.12.17");
    const [, differences, unknown] = rung(audit, "materialized");
    // Only one of these ten differs on its own release.
    expect(differences).toBeGreaterThan(1);
    expect(unknown).toBe(0);
  });

  describe("with one character changed", () => {
    const model = "Salesforce_Llama-xLAM-2-8b-fc-r";
    const path = (kind: string) => `${kind}/${model}/BFCL_v3_multi_turn_base_${kind}.json`;
    const original = (kind: string) => readFileSync(join(sharedArchive("bfcl/v3"), path(kind)), "utf8");
    let before: AuditJson;

    function auditChanged(kind: string, from: string, to: string) {
      const texts = { result: original("result").split("\n").slice(0, 7).join("\n"), score: original("score") };
      const files = Object.entries(texts).map(([each, text]) => [
        path(each),
        each === kind ? text.replace(from, to) : text,
      ]);
      return quickAudit(tempFolder(Object.fromEntries(files)));
    }

    beforeAll(async () => {
      before = await auditChanged("nothing", "", "");
    });

    it.each([
      [
        "an output",
        "result",
        'directory\\": \\"document',
        'directory\\": \\"documenT',
        0,
        "output output-exceptions output-json",
      ],
      ["a state", "result", '"tweet_counter": 3', '"tweet_counter": 4', 0, "state"],
      ["a raw reply", "result", '{\\"dir_name\\": \\"temp', '{\\"dir_name\\": \\"temP', 0, "decode"],
      ["the checker's message", "score", "is empty for turn 0", "is empty for turn 9", 6, "tests"],
    ])("in %s turns just the right checks of that case", async (_, kind, from, to, number, checks) => {
      expect(changedChecks(before, await auditChanged(kind, from, to)).sort()).toEqual(
        checks.split(" ").map((check) => `bfcl-v3/${model}/multi_turn_base_${number} ${check} difference`),
      );
    });

    it("in a failure's id turns the verdict of the case that now counts as passed", async () => {
      const after = await auditChanged("score", '"multi_turn_base_6"', '"multi_turn_base_x"');
      expect(changedChecks(before, after).sort()).toEqual(
        ["tests", "verdict"].map((check) => `bfcl-v3/${model}/multi_turn_base_6 ${check} difference`),
      );
    });
  });
});
