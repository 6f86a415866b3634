import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAudit } from "../../src/audit/audit.js";
import { standInForReseeding } from "../../src/audit/reseeding.js";
import { CONTROLS } from "../../src/core/control.js";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { chat, evidenceOf } from "../helpers/runs.js";
import { pythonWith } from "../user-environments/support.js";

/** Each run calls its tool twice, and names it in its task for the constructor, the snapshot and the oracle. */
const PYTHON = `
import os, random, sys, threading, uuid

def in_thread():
    thread = threading.Thread(target=random.random)
    thread.start()
    thread.join()

def restored():
    state = random.getstate()
    value = random.random()
    random.setstate(state)
    return value

def in_fork():
    if os.fork() == 0:
        random.random()
        os._exit(0)
    os.wait()

def numpy(draw):
    import numpy.random
    return draw(numpy.random)

TOOLS = {
    "plain": lambda: "done",
    "own generator": lambda: random.Random(5).random(),
    "entropy": lambda: len(str(uuid.uuid4())),
    "draw": random.random,
    "unwatched draw": lambda: random._inst.random(),
    "read": lambda: len(random.getstate()),
    "reseed": lambda: random.seed(123),
    "restored": restored,
    "thread": in_thread,
    "fork": in_fork,
    "crash": lambda: os._exit(1),
    "numpy draw": lambda: numpy(lambda module: module.rand()),
    "numpy unwatched draw": lambda: numpy(lambda module: module.mtrand._rand.rand()),
    "numpy read": lambda: numpy(lambda module: len(module.get_state())),
    "numpy import": lambda: numpy(lambda module: "done"),
}

class Environment:
    def __init__(self, task):
        self.place = task["place"]
        self.draw_in("constructor")
    def draw_in(self, place):
        if self.place == place:
            random.random()
    def call(self, tool, arguments):
        return TOOLS.get(tool, str)()
    def state(self):
        self.draw_in("state")
        return {}
    def verdict(self):
        self.draw_in("oracle")
        return {"success": True}
`;

const JAVASCRIPT = `
const TOOLS = {
  plain: () => "done",
  entropy: () => crypto.randomUUID().length,
  draw: () => Math.random(),
  timer: () => new Promise((done) => setTimeout(() => done(Math.random()), 1)),
  replaced() {
    const value = Math.random.name;
    Math.random = function mine() {};
    return value;
  },
  frozen: () => void Object.freeze(Math),
  crash: () => process.exit(1),
};
export class Environment {
  constructor({ place }) { this.place = place; this.drawIn("constructor"); }
  drawIn(place) { if (this.place === place) Math.random(); }
  call(tool) { return TOOLS[tool]?.() ?? ""; }
  state() { this.drawIn("state"); return {}; }
  verdict() { this.drawIn("oracle"); return { success: true }; }
}`;

function project(file: string, source: string, names: string[]) {
  const calls = (name: string): [string, string][] => Array(2).fill([name, "done"]);
  const runs = names.map((name) => chat(name, calls(name), { task: { place: name } }));
  return tempFolder({ [file]: source, "runs.jsonl": jsonLines(runs) });
}

async function attemptsUnder(controls: string[], folder: string, file: string, python?: string) {
  const audit = await runAudit({
    selection: { archives: [join(folder, "runs.jsonl")] },
    environment: { env: join(folder, file), python },
    execution: { sandbox: hasSandbox },
    out: tempFolder(),
    controls,
    repeat: 1,
    jobs: 1,
  });
  const cases = [...audit.cases()].map(({ trace, attempts }) => {
    return [trace.id.split("/").at(-1), attempts.find(({ control }) => control === "C")] as const;
  });
  audit.close();
  return new Map(cases);
}

/** Checks which runs are derived, and that C, run by itself, shows for those just what was derived. */
async function expectDerived(file: string, source: string, derived: string[], run: string[], python?: string) {
  const underC = await attemptsUnder(["N", "C"], project(file, source, [...derived, ...run]), file, python);
  expect([...underC].filter(([, attempt]) => attempt.derivedFrom === "N").map(([name]) => name)).toEqual(derived);
  expect([...underC].filter(([, attempt]) => !attempt.derivedFrom).map(([name]) => name)).toEqual(run);
  for (const [name, made] of await attemptsUnder(["C"], project(file, source, derived), file, python)) {
    const { conditions, steps, snapshots, verdict, ending } = made.evidence;
    expect(made.derivedFrom).toBeUndefined();
    expect(underC.get(name).evidence).toMatchObject({ conditions, steps, snapshots, verdict, ending });
  }
  return underC;
}

const ELSEWHERE = ["constructor", "state", "oracle"];

describe("C is derived from N only where nothing used the global generators", () => {
  test.skipIf(!hasPython)("in Python", async () => {
    const run = ["draw", "unwatched draw", "read", "reseed", "restored", "thread", "fork", "crash", ...ELSEWHERE];
    const underC = await expectDerived("env.py", PYTHON, ["plain", "own generator", "entropy"], run);
    const [first, second] = underC.get("unwatched draw").evidence.steps;
    expect(second.output).toBe(first.output);
  });

  test.skipIf(!hasPython)("with NumPy, imported first or in the middle of a run", async () => {
    // This package brings NumPy, and other tests install it too.
    const python = await pythonWith("gymnasium==1.2.0");
    const run = ["numpy draw", "numpy unwatched draw", "numpy read"];
    await expectDerived("env.py", `import numpy.random\n${PYTHON}`, ["numpy import"], run, python);
    await expectDerived("env.py", PYTHON, ["plain"], ["numpy import"], python);
  });

  test("in JavaScript", async () => {
    const run = ["draw", "timer", "replaced", "frozen", "crash", ...ELSEWHERE];
    const underC = await expectDerived("env.mjs", JAVASCRIPT, ["plain", "entropy"], run);
    expect(underC.get("replaced").evidence.steps.map(({ output }) => output)).not.toContain("mine");
  });

  test("and every repetition must say so, which a host that knows nothing of this never does", () => {
    const attempt = (repetition: number, more: object, control = "N") => {
      return { control, repetition, evidence: evidenceOf([], more) };
    };
    const untouched = { generatorsUntouched: true };
    const derives = (...attempts) => Boolean(standInForReseeding(CONTROLS.C, CONTROLS.N, attempts, { repeat: 2 }));
    const first = attempt(1, untouched);
    expect(derives(first, attempt(2, untouched))).toBe(true);
    expect(derives(first)).toBe(false);
    expect(derives(first, attempt(2, {}))).toBe(false);
    expect(derives(first, attempt(2, { ...untouched, ending: "stopped" }))).toBe(false);
    expect(derives(first, attempt(2, untouched), attempt(1, {}, "C"))).toBe(false);
  });
});

test("the store and the report say what was derived, and why, also after --resume", async () => {
  const cwd = project("env.mjs", JAVASCRIPT, ["plain"]);
  const flags = ["--env", "env.mjs", ...(hasSandbox ? [] : ["--no-sandbox"])];
  for (const more of [[], ["--resume"]]) {
    expect((await samerun(["audit", "runs.jsonl", ...flags, ...more], { cwd })).code).toBe(0);
  }
  const audit = StoredAudit.open(join(cwd, "audit"));
  expect(audit.attemptCount()).toBe(2);
  expect(audit.derivations(audit.caseIds()[0]).filter(({ control }) => control === "C")).toEqual([
    { control: "C", from: "N", why: expect.stringContaining("global generators") },
  ]);
  audit.close();
  expect((await samerun(["report", "audit", "--format", "md"], { cwd })).stdout).toContain("C from N in 1 run");
});
