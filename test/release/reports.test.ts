import { join } from "node:path";
import { expect, it } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { shared } from "../helpers/files.js";

it.skipIf(!shared)(
  "compare names the cases that BFCL v3 loses under a later release (needs SAMERUN_ARCHIVES)",
  async () => {
    const args = [join(shared, "archives/bfcl/v3"), "--control", "N", "--repeat", "1"];
    const [own, later] = [await auditJson(args), await auditJson([...args, "--runtime", "bfcl-eval==2025.12.17"])];
    const lost = own.cases.filter(({ controls }, index) => {
      const now = later.cases[index].controls.N;
      const broke = ([check, outcome]) => outcome === "match" && now.checks[check] === "difference";
      return Object.entries(controls.N.checks).some(broke) || now.faithfulSteps < controls.N.faithfulSteps;
    });
    const { code, stdout } = await samerun(["compare", own.out, later.out]);
    expect(code).toBe(1);
    expect(stdout).toContain(`Lost: ${lost.length} runs`);
    for (const { id } of lost) expect(stdout).toContain(`${id} under N`);
    expect(stdout).toContain("runtime: bfcl-eval==2025.8.6.2 → bfcl-eval==2025.12.17");
    expect((await samerun(["verify", own.out])).code).toBe(0);
  },
);
