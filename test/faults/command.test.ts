import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { rung } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { auditSideBySide, fillDisk, interrupt, LedgerAudit, onSmallDisk } from "./command.js";
import { ENVIRONMENTS, MARK } from "./ledger.js";

// Its step waits for a process that the test can recognise from outside any sandbox.
const HANGING = `
import os, subprocess
class Environment:
    def call(self, tool, arguments):
        subprocess.run(["sleep", "1000"], env={**os.environ, "HANGING": "yes"})
`;

const WRITING = `
class Environment:
    def call(self, tool, arguments):
        with open("draft", "w") as file: file.write("x" * 1_000_000)
        return "saved"
`;

describe.skipIf(!hasPython)("the command line (needs Python)", () => {
  it("goes on after SIGKILL", async () => {
    const audit = new LedgerAudit(16);
    await interrupt(audit, "SIGKILL", "Replaying", 300);
    expect(await audit.expectRecovery()).toBe("resumed");
  });

  it("keeps two audits into one folder apart", () => auditSideBySide(2, 4));

  for (const flags of [[], ["--no-sandbox"], ["--no-sandbox", "--fresh"]]) {
    const canRun = process.platform === "linux" && (hasSandbox || flags.length > 0);
    const needs = flags.length > 0 ? "Linux" : "bubblewrap";
    it.skipIf(!canRun)(`leaves no hung step behind after SIGKILL, with [${flags}] (needs ${needs})`, async () => {
      const audit = new LedgerAudit(1, flags);
      writeFileSync(join(audit.cwd, ENVIRONMENTS.Python), HANGING);
      const running = audit.start("--jobs", "1");
      const hanging = `${audit.leftovers.variables[MARK]}.*HANGING`;
      await expect.poll(() => audit.leftovers.processes(hanging), { timeout: 120_000, interval: 200 }).not.toEqual([]);
      await running.kill();
      await audit.leftovers.expectNoProcess();
    });
  }
});

describe.skipIf(!hasPython || !hasSandbox)("a full disk (needs Python and bubblewrap)", () => {
  it("under the evidence stops the audit, which goes on once there is room", async () => {
    expect(await fillDisk(72, 12)).toBe(true);
  });

  it("under the environment is no observation", () => {
    const cwd = tempFolder({ "editor.py": WRITING, "runs.jsonl": jsonLines([chat("a", [["save", "saved"]])]) });
    const args = ["audit", "runs.jsonl", "--env", "editor.py", "--control", "N", "--no-sandbox", "--json"];
    const { stdout, stderr } = onSmallDisk(256, cwd, 'TMPDIR=$PWD/small "$@"', args);
    expect(rung(JSON.parse(stdout), "output")).toEqual([0, 0, 1]);
    expect(stderr).toMatch(/disk .*is full/);
  });
});
