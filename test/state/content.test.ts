import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { samerun } from "../helpers/cli.js";
import { jsonLines } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { type Language, sweepTools, toolsIn } from "./planted-tools.js";

describe.runIf(hasPython)("in Python (needs Python)", () => stateTests("Python", 90));
describe("in JavaScript", () => stateTests("JavaScript", 55));

function stateTests(language: Language, changes: number) {
  test("a change in a tool is a difference wherever it hides, and an unchanged twin matches", async () => {
    expect((await sweepTools(language, changes, 3)).twins).toBeGreaterThan(changes / 4);
  });

  test("ordinary state keeps the fingerprints that the first release recorded, and the rest is refused by name", async () => {
    const tools = await toolsIn(language);
    const recorded = await tools.audit(join(import.meta.dirname, `first-release-${language.toLowerCase()}.jsonl`));
    const { stdout: shown } = await samerun(["show", recorded.out, "ordinary"]);
    expect(recorded.cases[0].controls.N.checks.state, shown).toBe("match");

    const { refused } = await tools.names();
    const runs = [...refused, "fine"].map((name) => ({
      id: name,
      calls: [{ tool: name === "fine" ? name : "refused", arguments: { name }, output: "ok" }],
    }));
    tools.write("refused.jsonl", jsonLines(runs));
    const { out } = await tools.audit("refused.jsonl");
    const report = readFileSync(join(out, "AUDIT.md"), "utf8");
    for (const name of refused) expect(report).toMatch(new RegExp(`state\\(\\).* (a|a bare|the) ${name}\\b`));
  });
}
