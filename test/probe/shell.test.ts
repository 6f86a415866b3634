import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { Branch } from "../../src/analyses/probe/branch.js";
import { sha256OfFile } from "../../src/support/hash.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { only, traces } from "./probe.js";
import { hasTmux, typeIntoShell } from "./terminal.js";

let audited: string;
beforeAll(async () => {
  audited = (await auditJson([traces, ...only("pay-and-text-1", "timed-playlist-3"), "--repeat", "1"])).out;
});

const shell = (options: string[], ...lines: string[]) =>
  samerun(["shell", audited, "pay-and-text-1", ...options], { input: lines.join("\n") });

it.skipIf(!hasTmux)("restores a run midway in a terminal, and leaves the evidence alone (needs tmux)", async () => {
  const hash = () => sha256OfFile(join(audited, "evidence.sqlite"));
  const before = await hash();
  const screen = await typeIntoShell([audited, "pay-and-text-1", "--at", "2"], [".next", "print(profile.number);"]);
  expect(screen).toContain("Restored pay-and-text-1 to step 2 of 6, under N.");
  expect(screen).toContain("The prefix is faithful");
  expect(screen).toMatch(/{"transfer_id":6}\s+\[the same as step 3 in the archive\]/);
  expect(screen).toMatch(/^555-0101[\s\S]*exit code 0/m);
  expect(await hash()).toBe(before);
});

it("says where a prefix was not faithful, and keeps the control for the next step", async () => {
  expect((await shell(["--at", "4"])).stdout).toContain("The prefix is not faithful: output differs at step 4");
  expect((await shell(["--at", "3"], ".next")).stdout).toContain("[differs from step 4 in the archive");
  expect((await shell(["--at", "3", "--control", "c"], ".next")).stdout).toContain("[the same as step 4");
});

it("takes calls, cells of several lines and commands, and goes on after a mistake", async () => {
  const { code, stdout, stderr } = await shell(
    ["--at", "0"],
    'supervisor.complete_task {"answer": "by hand"}',
    "for (const n of [1, 2]) \\",
    "  print(n * 21, '\\x1b[2J')",
    ".state supervisor.completions",
    ".state nothing",
    ".nxt",
    ".verdict",
    ".exit",
    "print('too late')",
  );
  expect(code).toBe(0);
  expect(stdout).toContain('21 \\u001b[2J\n42 \\u001b[2J\n{"answer":"by hand"');
  expect(stdout).toContain('"success": false');
  expect(stdout).not.toContain("too late");
  expect(stderr).toBe("There is no table nothing; .state lists them.\nThere is no command .nxt; see .help.\n");
});

it("ends when a cell passes a cap", async () => {
  const { code, stderr } = await shell([], "for (;;);", "print(1)");
  expect([code, stderr]).toEqual([3, expect.stringContaining("The branch has ended (resource)")]);
});

it.each([
  [["pay-and-text-1", "--at", "7"], "choose a step from 0 to 6"],
  [["pay-2"], "matches no run"],
  [["pay-and-text-1", "--control", "H"], "was audited under N, C, not H"],
  [["timed-playlist-3"], "cannot be restored to step 7: the cell passed its budget"],
])("refuses %j", async (args, message) => {
  const { code, stderr } = await samerun(["shell", audited, ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

it("is a library call too", async () => {
  const branch = await Branch.open(audited, "pay-and-text-1", { at: 2 });
  try {
    expect(branch.fidelity.outcome).toBe("match");
    expect(await branch.execute("print(apis.payments.show_account(payments).cents)")).toBe("50000\n");
    expect(await branch.call("supervisor.show_task")).toBe('Send my roommate 700 cents, and text them "Paid".');
  } finally {
    await branch.close();
  }
});
