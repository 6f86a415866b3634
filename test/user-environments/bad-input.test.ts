import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { attemptsOf, javascript, python } from "./support.js";

const audit = (files: Record<string, string>, ...options: string[]) =>
  samerun(
    [
      "audit",
      "chats.jsonl",
      "--env",
      Object.keys(files)[0],
      "--control",
      "N",
      "--jobs",
      "1",
      ...sandboxFlags,
      ...options,
    ],
    {
      cwd: tempFolder({
        ...files,
        "chats.jsonl": jsonLines([chat("first", [["bad", "ok"]]), chat("second", [["good", "ok"]])]),
      }),
    },
  );

describe("the command names the file and the fix, for", () => {
  test.each([
    ["a missing Python package", python("import absent_package", "pass"), /absent_package.*env\.py:1.*--python/],
    ["a Python class without call", { "env.py": "class Environment: pass" }, /env\.py.*add def call/],
    [
      "a Python state that is a list",
      python("", "return 'ok'", "def state(self): return []"),
      /env\.py.*rows by table/,
    ],
    ["a missing JavaScript package", javascript('import "absent-package";', ""), /env\.mjs.*absent-package.*Install/],
    [
      "a JavaScript class without call",
      { "env.mjs": "export class Environment {}" },
      /env\.mjs.*Add call\(tool, args\)/,
    ],
    [
      "a JavaScript state that is a list",
      javascript("", 'return "ok";', "state() { return []; }"),
      /env\.mjs.*rows by table/,
    ],
  ])("%s", async (_, files, message) => {
    const { code, stderr } = await audit(files);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/Traceback|^\s+at /m);
    expect(code).toBe(2);
  });
});

describe("an attempt ends with the file and the fix, for", () => {
  test.each([
    ["Python's bad syntax", { "env.py": "\nclass Environment" }, /SyntaxError.*line 2/],
    ["a Python file without the class", { "env.py": "" }, /no class named Environment/],
    ["a Python constructor without a task", python("", "pass", "def __init__(self): pass"), /__init__\(self, task\)/],
    [
      "a Python call without arguments",
      { "env.py": "class Environment:\n  def call(self): pass" },
      /call\(self, tool, arguments\)/,
    ],
    ["a Python verdict that is a flag", python("", "pass", "def verdict(self): return True"), /"success": True/],
    [
      "JavaScript's bad syntax",
      { "env.mjs": 'import "./tools.mjs";', "tools.mjs": "\nexport 1 2" },
      /SyntaxError.*tools\.mjs:2/,
    ],
    ["TypeScript's bad syntax", { "env.ts": "\nexport class {" }, /env\.ts:2: .*compile/],
    ["a JavaScript file without the class", { "env.mjs": "class Environment {}" }, /export class Environment/],
    ["a constructor that throws", javascript("", "", "constructor(task) { task.a.b; }"), /TypeError.*env\.mjs:4.*Mend/],
    ["an import that exits", javascript("process.exit(2);", ""), /on import.*status 2.*only define/],
    ["a circular result", javascript("", "args.self = args; return args;"), /Return a string or plain data/],
    ["a table that is no list", javascript("", "", "state() { return { total: 1 }; }"), /"total".*array of rows/],
    [
      "a function in a row",
      javascript("", "", "state() { return { rows: [{ f() {} }] }; }"),
      /rows\[0\]\.f, which is a function/,
    ],
    ["a verdict that is a flag", javascript("", "", "verdict() { return true; }"), /returned a boolean.*success: true/],
    [
      "a test that is no flag",
      javascript("", "", "verdict() { return { success: true, tests: { paid: 1 } }; }"),
      /a number for the test "paid"/,
    ],
  ])("%s", async (_, files, message) => {
    const evidence = await (await attemptsOf(files))();
    expect(evidence).toMatchObject({ ending: "infrastructure", setup: true });
    expect(evidence.reason).toMatch(message);
    expect(evidence.reason).toContain(Object.keys(files)[0]);
  });
});

test.each([
  ["env.py", python("", "return 'ok'", "def verdict(self): return 1 / 0")],
  ["env.mjs", javascript("", 'return "ok";', "verdict() { return null.x; }")],
])("an oracle that fails in %s leaves only the verdict unknown", async (name, files) => {
  const evidence = await (await attemptsOf(files))();
  expect(evidence).toMatchObject({ ending: "complete", output: "ok", verdict: undefined });
  expect(evidence.unavailable.verdict).toContain(name);
});

describe("one case is unknown and the next still matches, after", () => {
  const waits = ["--timeout", "3"];
  const cap = ["--memory", "400"];
  test.each([
    ["an endless Python loop", python("import time", "while tool == 'bad': time.sleep(0.01)\nreturn 'ok'"), waits],
    [
      "an endless JavaScript loop",
      javascript(
        "const cell = new Int32Array(new SharedArrayBuffer(4));",
        'while (tool === "bad") Atomics.wait(cell, 0, 0, 10); return "ok";',
      ),
      waits,
    ],
    [
      "endless Python allocation",
      python("", "kept = []\nwhile tool == 'bad': kept.append(b'x' * 10**6)\nreturn 'ok'"),
      cap,
    ],
    [
      "endless JavaScript allocation",
      javascript("", 'const kept = []; while (tool === "bad") kept.push(Buffer.alloc(1e6, 1)); return "ok";'),
      cap,
    ],
  ])("%s", async (_, files, limit) => {
    const { stdout } = await audit(files, "--json", "--repeat", "1", ...limit);
    expect(JSON.parse(stdout).cases.map((each) => each.controls.N.checks.output)).toEqual(["unknown", "match"]);
  });
});

test("odd diagnostics, parts or tables, and very deep state, cost only their own run (needs Python)", async () => {
  const members = `def __init__(self, task): self.kind = task["kind"]
def snapshot(self):
    text = {"deep": "[" * 420 + "]" * 420, "broken": "[1,", "unwritten": [1]}.get(self.kind, "[]")
    return {"tables": {"rows": {"form": "rows", "json": text}}}
def verdict(self):
    diagnostics = {"dict": {"a": 1}, "text": "all good"}.get(self.kind, '{"a":1}')
    return {"success": True, "diagnostics": diagnostics, "parts": {"a": [1]} if self.kind == "parts" else {}}`;
  const expected = { deep: "unknown", broken: "unknown", unwritten: "unknown", parts: "unknown" };
  Object.assign(expected, { dict: "match", text: "difference", fine: "match" });
  const runs = Object.keys(expected).flatMap((kind) => [
    { samerun: 1, type: "run", id: kind, task: { kind } },
    { type: "step", step: 1, tool: "t", arguments: {}, output: "ok" },
    { type: "end", steps: 1, verdict: { success: true, diagnostics: { a: 1 } } },
  ]);
  const cwd = tempFolder({ ...python("", 'return "ok"', members), "runs.jsonl": jsonLines(runs) });
  const options = ["--env", "env.py", "--control", "N", "--repeat", "1", ...sandboxFlags];
  const { cases, out } = await auditJson(["runs.jsonl", ...options], { cwd });
  const results = cases.map(({ id, controls }) => [id.split("/").at(-1), controls.N.checks.tests]);
  expect(Object.fromEntries(results)).toEqual(expected);
  expect(readFileSync(join(out, "AUDIT.md"), "utf8")).toMatch(/env\.py.*tables\.rows\.json.*limit of 400 levels/);
});

test("a bubblewrap that may not make namespaces gets advice on AppArmor, and not on installing it", async () => {
  const cwd = tempFolder({
    ...javascript("", 'return "ok";'),
    "runs.jsonl": jsonLines([{ id: "a", calls: [{ tool: "t", arguments: {} }] }]),
    "bin/bwrap": '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n',
  });
  chmodSync(join(cwd, "bin/bwrap"), 0o755);
  for (const args of [["audit", "runs.jsonl", "--env", "env.mjs"], ["doctor"]]) {
    const { stdout, stderr } = await samerun(args, { cwd, env: { PATH: `${cwd}/bin:${process.env.PATH}` } });
    expect(stdout + stderr).toMatch(/uid map.*user namespaces.*AppArmor/s);
    expect(stdout + stderr).not.toMatch(/install bubblewrap/i);
  }
});
