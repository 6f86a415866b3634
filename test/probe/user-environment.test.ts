import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { encodeTrace } from "../../src/core/trace-format/encode.js";
import { samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { probeFile, probeJson, row } from "./probe.js";

/** Its secret shows only once it is unlocked, and it shows no state. */
const SAFE = `import os
import random


class Environment:
    def __init__(self, task):
        self.open = False

    def call(self, tool, arguments):
        if tool == "fill":
            random.random()
        if tool == "crash" and os.environ["PYTHONHASHSEED"] == "2":
            os._exit(1)
        if tool == "unlock":
            self.open = True
        if tool == "peek" and self.open:
            return "\\x1b[2J" + str(random.random())
        return "ok"
`;

const calls = (...tools: string[]) => tools.map((tool) => ({ tool, arguments: {}, output: "ok" }));
const folder = tempFolder({
  "safe.py": SAFE,
  "runs.jsonl": jsonLines([
    ...[1, 2, 3, 4].map((id) => ({ id: `filled-${id}`, calls: calls("peek", "fill", "a", "b", "c", "d") })),
    { id: "unlocked", calls: [{ tool: "unlock", arguments: {}, output: "not what it prints" }] },
  ]),
});
const archive = [join(folder, "runs.jsonl"), "--env", join(folder, "safe.py"), ...sandboxFlags, "--repeat", "1"];

it.skipIf(!hasPython)(
  "hidden-state shortens a chain to two calls, alike for the same seed (needs Python)",
  async () => {
    const search = () => probeJson<"search">(["hidden-state", ...archive, "--out", join(folder, "out")]);
    const result = await search();
    expect(result.found).toMatchObject([{ tool: "peek", continuation: ["unlock {}", "peek {}"], rowsOnly: false }]);
    expect(await search()).toEqual(result);
  },
);

describe.skipIf(!hasPython)("an environment that shows no state or requests (needs Python)", () => {
  const continuation = [{ tool: "unlock" }, { tool: "peek" }];
  const qualify = { contract: "output", equalRows: false };
  const one = [...archive, "--case", "filled-1"];

  it("has unknown statuses and rows", async () => {
    const result = await probeJson([probeFile({ continuation, qualify }), ...one]);
    expect(result.cases[0]?.arms.map(row)).toEqual(["1/1 equal different unknown different unknown"]);
  });

  it("counts a pair that crashed as attempted and not observed", async () => {
    const file = probeFile({ continuation: [{ tool: "crash" }], qualify });
    const [arm] = (await probeJson([file, ...one, "--repeat", "2"])).cases[0]?.arms ?? [];
    expect(arm && row(arm)).toBe("1/2 equal different unknown equal unknown");
    expect(arm?.pairs[1]).toMatchObject({
      missing: expect.stringContaining("censored"),
      aspects: { output: "unknown" },
    });
  });

  it("sends no control character to the terminal", async () => {
    const { stdout } = await samerun(["probe", probeFile({ continuation, qualify }), ...one]);
    expect(stdout).toContain("\\u001b[2J");
    expect(stdout).not.toContain("\u001b");
  });

  it.each([
    [{ continuation, qualify: { contract: "output" } }, "asks for equal rows, and the environment shows no state"],
    [{ continuation: [{ cell: "1" }], qualify }, "execute"],
    [{ continuation, qualify, setup: [{ bind: "a", to: "b" }] }, "runs no cells, so has no variable a"],
    [{ kind: "export", qualify }, "the archive lacks change streams"],
  ])("does not fit %j", async (fields, message) => {
    const { code, stderr } = await samerun(["probe", probeFile(fields), ...one]);
    expect(code).toBe(2);
    expect(stderr).toContain(message);
  });
});

it("oracle-export notices an oracle that changes rows and trackers, and one that crashes", async () => {
  const environment = `export class Environment {
    log = "a";
    constructor(task) { this.task = task; }
    call() {}
    snapshot() { return { tables: { log: { form: "value", json: JSON.stringify(this.log) } }, deltas: { db: this.log } }; }
    invoke(name) {
      if (this.task.crashes) process.exit(1);
      return name === "oracle" ? (this.log += "b") : { db: this.log };
    }
  }`;
  const archived = { deltas: { db: "a" } };
  const run = (id: string, task: string) =>
    encodeTrace({ id, source: "", family: "f", task, settings: {}, steps: [], archived });
  const cwd = tempFolder({
    "env.mjs": environment,
    "runs.jsonl": run("spoilt", "{}") + run("crashed", '{"crashes":true}'),
  });
  const options = ["--env", join(cwd, "env.mjs"), ...sandboxFlags, "--contract", "output", "--repeat", "1"];
  const { cases } = await probeJson<"export">(["oracle-export", join(cwd, "runs.jsonl"), ...options]);
  expect(cases.map(({ observed, attempts }) => [observed, attempts[0]])).toMatchObject([
    [1, { before: "match", naive: "difference", retained: "difference", rows: "different", trackers: "different" }],
    [0, { before: "unknown", naive: "unknown", retained: "unknown", rows: "unknown", trackers: "unknown" }],
  ]);
});
