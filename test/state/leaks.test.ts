import { describe, expect, test } from "vitest";
import { findProgram } from "../../src/support/programs.js";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox, sandboxFlags } from "../helpers/machine.js";
import { attemptsOf, javascript, python } from "../user-environments/support.js";
import { expectWarmAsFresh } from "./warm-and-fresh.js";

// The release tests have more of them.
describe("generated environments give the same evidence warm as with --fresh, in any order of cases", () => {
  test.runIf(hasPython)("in Python (needs Python)", () => expectWarmAsFresh("Python", 3));
  test("in JavaScript", () => expectWarmAsFresh("JavaScript", 1));
});

test("attempts with one key share one call of prepare (needs Python)", async () => {
  const members = [
    "prepare_key = staticmethod(lambda task, settings: 'all')",
    "prepare = staticmethod(lambda task, settings: time.monotonic_ns())",
    "def __init__(self, task, prepared): self.made = prepared",
  ];
  const attempt = await attemptsOf(python("import time", "return self.made", members.join("\n")));
  const { output } = await attempt();
  expect(output).toMatch(/^\d+$/);
  expect((await attempt()).output).toBe(output);
});

describe("an attempt does not see what an earlier one did to", () => {
  const expectClean = async (files: Record<string, string>) => {
    const attempt = await attemptsOf(files);
    expect([(await attempt()).output, (await attempt()).output]).toEqual(["false", "false"]);
  };
  const inPython = (seen: string, change: string) => python("import os", `seen = ${seen}\n${change}\nreturn seen`);
  const throughShell = (line: string) => ({
    Python: python("import subprocess", `return subprocess.getoutput(${JSON.stringify(line)})`),
    JavaScript: javascript(
      'import { execSync } from "node:child_process";',
      `return String(execSync(${JSON.stringify(line)})).trim();`,
    ),
  });

  test.each([
    ["its folder's mode, in Python", inPython("os.stat('.').st_mode & 0o777 == 0o711", "os.chmod('.', 0o711)")],
    ["its folder's times, in Python", inPython("os.stat('.').st_mtime == 0", "os.utime('.', (0, 0))")],
    [
      "its home's mode, in JavaScript",
      javascript(
        'import fs from "node:fs"; const { HOME } = process.env;',
        "const seen = (fs.statSync(HOME).mode & 0o777) === 0o711; fs.chmodSync(HOME, 0o711); return seen;",
      ),
    ],
  ])("%s", (_, files) => expectClean(files));

  const MARK = `python3 -c "import os; print(str('user.mark' in os.listxattr('.')).lower()); os.setxattr('.', 'user.mark', b'1')"`;
  test.runIf(hasPython && process.platform === "linux").each(Object.entries(throughShell(MARK)))(
    "its folder's extended attributes, in %s (needs Linux and Python)",
    (_, files) => expectClean(files),
  );

  const SHARE = "ipcs -m | grep -q ^0x && echo true || echo false; ipcmk -M 16 >/dev/null";
  test.runIf(hasSandbox && findProgram("ipcmk")).each(Object.entries(throughShell(SHARE)))(
    "System V shared memory, in %s (needs bubblewrap and ipcmk)",
    (_, files) => expectClean(files),
  );
});

test("a snapshot that is changed in place is not compared with itself (needs Python)", async () => {
  const members =
    'tables = {"orders": {"form": "rows", "json": "[]"}}\ndef snapshot(self): return {"tables": self.tables}';
  const state = (after: number) => ({ type: "state", after, tables: { orders: { form: "rows", content: [] } } });
  const step = { type: "step", step: 1, tool: "order", arguments: {}, output: "ok" };
  const cwd = tempFolder({
    ...python("", 'self.tables["orders"]["json"] = "[1]"\nreturn "ok"', members),
    "runs.jsonl": jsonLines([
      { samerun: 1, type: "run", id: "a" },
      state(0),
      step,
      state(1),
      { type: "end", steps: 1 },
    ]),
  });
  const { cases } = await auditJson(["runs.jsonl", "--env", "env.py", "--control", "N", ...sandboxFlags], { cwd });
  expect(cases[0].controls.N.checks).toMatchObject({ output: "match", state: "difference" });
});
