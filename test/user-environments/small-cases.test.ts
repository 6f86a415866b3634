import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { spelledChat } from "./support.js";

const PYTHON = `import random, uuid
counter = 0
unseeded = random.Random()

class Environment:
    def __init__(self, task):
        self.rows = []

    def call(self, tool, arguments):
        global counter
        if tool == "count":
            counter += 1
            return counter
        if tool == "pay":
            return repr(arguments["amount"])
        stored = {"uuid": uuid.uuid4, "own": unseeded.random, "global": random.random}
        if tool not in stored:
            raise ValueError(f"no tool {tool}")
        self.rows.append(stored[tool]())
        return "stored"

    def state(self):
        return {"rows": self.rows}
`;

const JAVASCRIPT = `import { randomInt, randomUUID } from "node:crypto";
let counter = 0;
let position = randomInt(2 ** 40);
const stored = { uuid: randomUUID, own: () => ++position, global: Math.random };

export class Environment {
  rows = [];

  call(tool, args) {
    if (tool === "count") return ++counter;
    if (tool === "pay") return String(args.amount);
    if (!(tool in stored)) throw Object.assign(new Error(\`no tool \${tool}\`), { name: "ValueError" });
    this.rows.push(stored[tool]());
    return "stored";
  }

  state() {
    return { rows: this.rows };
  }
}
`;

const CHATS = [
  spelledChat("counter", ["count", "1"], ["count", "2"]),
  spelledChat("counter-again", ["count", "1"]),
  spelledChat("spelling", ["pay", "25", '{"amount": 25}'], ["pay", "25.0", '{"amount": 25.0}']),
  spelledChat("large", ["pay", "9007199254740993", '{"amount": 9007199254740993}']),
  spelledChat("missing-then", ["refund", "ValueError: no tool refund"]),
  spelledChat("missing-now", ["count", "1"], ["refund", "refunded"]),
  spelledChat("uuid", ["uuid", "stored"]),
  spelledChat("own", ["own", "stored"]),
];

describe.runIf(hasPython)("in Python (needs Python)", () => smallCases("env.py", PYTHON));
describe("in JavaScript", () => smallCases("env.mjs", JAVASCRIPT));

function smallCases(name: string, source: string) {
  const folder = tempFolder({
    [name]: source,
    "chats.jsonl": jsonLines(CHATS),
    "calls.jsonl": jsonLines([{ id: "global", calls: [{ tool: "global", arguments: {} }] }]),
  });
  const audit = (archive: string, controls: string) =>
    auditJson([
      join(folder, archive),
      "--env",
      join(folder, name),
      "--control",
      controls,
      "--jobs",
      "1",
      ...sandboxFlags,
    ]);
  let chats: Awaited<ReturnType<typeof auditJson>>;
  const result = (id: string) => chats.cases.find((each) => each.id === `chats/${id}`).controls.N;

  beforeAll(async () => {
    chats = await audit("chats.jsonl", "N");
  });

  test("a counter at module level does not carry between attempts", () => {
    for (const id of ["counter", "counter-again"])
      expect(result(id).checks).toMatchObject({ output: "match", repeatable: "match" });
  });

  test("25 and 25.0 differ where the language has both, and a large integer arrives whole", () => {
    expect(result("spelling").faithfulSteps).toBe(name === "env.py" ? 2 : 1);
    expect(result("large").checks.output).toBe("match");
  });

  test("a missing tool matches its recorded error, and differs loudly from a recorded success", async () => {
    expect(result("missing-then").checks.output).toBe("match");
    expect(result("missing-now")).toMatchObject({
      checks: { output: "difference", "output-exceptions": "difference" },
      faithfulSteps: 1,
    });
    expect((await samerun(["show", chats.out, "chats/missing-now"])).stdout).toContain("no tool refund");
  });

  test("an unprinted UUID, or a generator made unseeded at import, matches on output and is not repeatable", () => {
    for (const id of ["uuid", "own"])
      expect(result(id).checks).toMatchObject({ output: "match", repeatable: "difference" });
  });

  test("the report says when nothing drew from the global generators", async () => {
    expect((await samerun(["report", chats.out, "--format", "md"])).stdout).toMatch(/drew from the global/i);
  });

  test("an environment that never seeds itself is repeatable under N but not U, and the report says so", async () => {
    const { cases, out } = await audit("calls.jsonl", "N,U");
    expect(cases[0].controls).toMatchObject({
      N: { checks: { repeatable: "match", output: "unknown" } },
      U: { checks: { repeatable: "difference" } },
    });
    expect((await samerun(["report", out, "--format", "md"])).stdout).toMatch(/under N but not under U/);
  });
}
