import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { auditJson, samerun } from "../../helpers/cli.js";
import { shared, tempFolder } from "../../helpers/files.js";
import { hasPython } from "../../helpers/machine.js";
import { unpackSource } from "../../helpers/sources.js";
import { archive, expectReference, MISLABELLED, ONCE } from "./reference.js";

describe.skipIf(!shared || !hasPython)("tau2-bench (needs SAMERUN_ARCHIVES, and Python)", () => {
  const runtime = shared && unpackSource("tau2-bench-a2c0247");
  const audit = (folder: string, ...options: string[]) =>
    auditJson([folder, "--runtime", runtime, ...ONCE, "--jobs", "1", ...options]);

  /** A published file, with only the simulations whose ids start like these. */
  function trimmed(name: string, ...ids: string[]) {
    const file = JSON.parse(readFileSync(archive(name), "utf8"));
    const simulations =
      ids.length > 0
        ? file.simulations.filter(({ id }) => ids.some((start) => id.startsWith(start)))
        : file.simulations.slice(0, 2);
    return { [name]: JSON.stringify({ ...file, simulations }) };
  }

  it("names the commit to check out", async () => {
    const { code, stderr } = await samerun(["audit", archive("telecom-solo-gpt-4.1.json")]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/names commit 4df5527[\s\S]*git clone/)]);
  });

  it("replays the user's calls and solo runs, and sees an altered read-only result", async () => {
    const files = { ...trimmed("telecom-gpt-4.1.json"), ...trimmed("telecom-solo-gpt-4.1.json") };
    const altered = files["telecom-gpt-4.1.json"].replace('"content":"Status Bar: ', '"content":"Status Bar: ! ');
    const result = await audit(tempFolder({ ...files, "z.json": altered }));
    const copies = result.cases.splice(4).map(({ controls }) => [controls.N.checks.output, controls.N.checks.verdict]);
    expect(expectReference(result, "a2c0247", "file")).toBe(4);
    expect(copies.sort()).toEqual([
      ["difference", "match"],
      ["match", "match"],
    ]);
    expect(result.hints[0].message).toContain("the tasks in their file");
  });

  it("grades with the checkout's tasks, but for a judge's part or a wrong label", async () => {
    const files = {
      ...trimmed("airline-gpt-4.1.json", "12e551ec"),
      ...trimmed("retail-gpt-4.1.json", "55094b9e"),
      ...trimmed(MISLABELLED),
    };
    const result = await audit(tempFolder(files), "--set", "tasks=checkout");
    expect(expectReference(result, "a2c0247", "checkout")).toBe(2);
    expect(result.cases.map(({ controls }) => controls.N.checks.verdict)).toEqual([
      "difference",
      "unknown",
      "unknown",
      "unknown",
    ]);
    expect(result.warnings[0].message).toContain("it names task 0, but its checks are those of task 27");
    expect(result.scores).toContainEqual({
      model: "gpt-4.1 (airline-gpt-4.1.json)",
      control: "N",
      runs: 1,
      archived: 1,
      replayed: 0,
      unknown: 0,
    });
    const report = async (format: string) => (await samerun(["report", result.out, "--format", format])).stdout;
    expect(await report("scores")).toMatch(/\(retail-gpt-4.1.json\) +1 +[01] +0 to 1 .*12e551ec.*now fails/s);
    expect(await report("csv")).toMatch(/,model,replayed_success,.*12e551ec.*,gpt-4.1,false,/s);
    expect(readFileSync(`${result.out}/report.html`, "utf8")).toMatch(/<section id="scores".*now fails/s);
  });
});
