/** Generates environments that keep state in many places, to see whether any of it reaches a later attempt. */
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";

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

const LANGUAGES = {
  Python: { file: "env.py", sourceOf: pythonSource },
  JavaScript: { file: "env.mjs", sourceOf: javascriptSource },
};

export async function expectWarmAsFresh(language: keyof typeof LANGUAGES, numRuns: number): Promise<void> {
  const { file, sourceOf } = LANGUAGES[language];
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
}
