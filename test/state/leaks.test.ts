import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { findProgram } from "../../src/support/programs.js";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox, sandboxFlags } from "../helpers/machine.js";
import { attemptsOf, javascript, python } from "../user-environments/support.js";

/** Each place has an expression that adds one to it, and gives the new count. */
const PYTHON_PLACES = {
  module: "next(COUNTER)",
  class: "grow(Environment.shared)",
  default: "remember()",
  variable: "count_in_variable()",
  file: "count_in_file()",
  generator: "random.randrange(1000)",
};

const JAVASCRIPT_PLACES = {
  module: "++counter",
  class: "Environment.shared.push(1)",
  default: "(globalThis.kept ??= []).push(1)",
  variable: '(process.env.KEPT = (process.env.KEPT ?? "") + "x").length',
  file: '(fs.appendFileSync("kept", "x"), fs.statSync("kept").size)',
  generator: "Math.floor(Math.random() * 1000)",
};

type Place = keyof typeof PYTHON_PLACES;
type Design = Record<"atImport" | "inKey" | "inPrepare" | "inConstructor", Place[]>;

const touch = (expressions: Record<Place, string>, places: Place[]) => `[${places.map((each) => expressions[each])}]`;
const PLACES = Object.keys(PYTHON_PLACES) as Place[];

const pythonSource = (design: Design) => `import itertools, os, random
COUNTER = itertools.count(1)
def grow(items):
    items.append(1)
    return len(items)
def remember(kept=[]):
    return grow(kept)
def count_in_variable():
    os.environ["KEPT"] = os.environ.get("KEPT", "") + "x"
    return len(os.environ["KEPT"])
def count_in_file():
    with open("kept", "a") as file:
        return file.write("x") and file.tell()

class Environment:
    shared = []

    @staticmethod
    def prepare_key(task, settings):
        ${touch(PYTHON_PLACES, design.inKey)}
        return task["user"] or None

    @staticmethod
    def prepare(task, settings):
        return [task["user"], ${touch(PYTHON_PLACES, design.inPrepare)}]

    def __init__(self, task, prepared):
        self.rows = prepared
        self.rows.append(${touch(PYTHON_PLACES, design.inConstructor)})

    def call(self, tool, arguments):
        self.rows.append(${touch(PYTHON_PLACES, PLACES)})
        return self.rows

    def state(self):
        return {"rows": self.rows}

${touch(PYTHON_PLACES, design.atImport)}
`;

const javascriptSource = (design: Design) => `import fs from "node:fs";
let counter = 0;
const prepared = new Map();
export class Environment {
  static shared = [];
  constructor({ user }) {
    if (!prepared.has(user)) prepared.set(user, [user, ${touch(JAVASCRIPT_PLACES, design.inPrepare)}]);
    this.rows = prepared.get(user);
    this.rows.push(${touch(JAVASCRIPT_PLACES, design.inConstructor)});
  }
  call() {
    this.rows.push(${touch(JAVASCRIPT_PLACES, PLACES)});
    return this.rows;
  }
  state() {
    return { rows: this.rows };
  }
}
${touch(JAVASCRIPT_PLACES, design.atImport)};
`;

const inMemory = fc.subarray(PLACES.slice(0, 4), { minLength: 1 });
// A file or a draw keeps a prepared state from being shared, so most designs have neither.
const mostlyInMemory = fc.oneof({ arbitrary: inMemory, weight: 2 }, { arbitrary: fc.subarray(PLACES), weight: 1 });
const designs = fc.record({
  atImport: mostlyInMemory,
  inKey: inMemory,
  inPrepare: mostlyInMemory,
  inConstructor: fc.subarray(PLACES),
});

const USERS = ["ada", "ada", "bob", "bob", ""];
const orders = fc.shuffledSubarray([...USERS.keys()], { minLength: USERS.length });

describe("generated environments give the same evidence warm as with --fresh, in any order of cases", () => {
  test.for([
    ["in Python (needs Python)", "env.py", pythonSource, 8],
    ["in JavaScript", "env.mjs", javascriptSource, 3],
  ] as const)("%s", async ([, file, sourceOf, numRuns]) => {
    const property = fc.asyncProperty(designs, orders, async (design, order) => {
      const cwd = tempFolder({ [file]: sourceOf(design) });
      const evidence = async (cases: number[], ...flags: string[]) => {
        const calls = [{ tool: "touch", arguments: {} }];
        const runs = cases.map((at) => ({ id: `run-${at}`, task: { user: USERS[at] }, calls }));
        const archive = join(tempFolder({ "runs.jsonl": jsonLines(runs) }), "runs.jsonl");
        const options = ["--env", file, "--control", "N", "--repeat", "1", "--jobs", "1", ...sandboxFlags, ...flags];
        const store = StoredAudit.open((await auditJson([archive, ...options], { cwd })).out);
        const attempts = store.caseIds().map((id) => [id, { ...store.attempts(id)[0].evidence, seconds: 0 }]);
        store.close();
        return Object.fromEntries(attempts);
      };
      const fresh = await evidence([...USERS.keys()], "--fresh");
      expect(Object.values(fresh)).toMatchObject(USERS.map(() => ({ ending: "complete" })));
      expect(await evidence(order)).toEqual(fresh);
    });
    await fc.assert(property, { numRuns, seed: 17, endOnFailure: true });
  });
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
