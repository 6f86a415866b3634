import { describe, expect, it } from "vitest";
import { auditJson, rung, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";

const ONCE = ["--control", "N", "--repeat", "1", "--jobs", "1", ...sandboxFlags];

const call = (tool: string, args: object, output: string) => ({ tool, arguments: args, output });
const runs = (error: string) => [
  { id: "ada", calls: [call("add", { item: "tea" }, "ada has 1"), call("add", { item: "mug" }, "ada has 2")] },
  { id: "bob", task: { name: "bob" }, calls: [call("add", { item: "" }, `${error}: no item`)] },
  { id: "stale", calls: [call("add", { item: "tea" }, "eve has 7")] },
];
const TASKS = JSON.stringify({ "s*": { name: "eve" }, "runs/ada": { name: "ada" }, ada: { name: "not her" } });

const PYTHON = {
  "app/tools.py": `
from os import getcwd

CART = []

def add(item, context):
    if not item:
        raise ValueError("no item")
    CART.append(item)
    return f"{context['name']} has {len(CART)}"

def _wipe():
    return "wiped"

TOOLS = [add]
`,
  "app/setup.py": `
import tools

async def make(task):
    assert tools.CART == []
    return {"name": task["name"]}
`,
  "runs.jsonl": jsonLines(runs("ValueError")),
  "tasks.json": TASKS,
};

const TYPESCRIPT = {
  "app/tools.ts": `
export const cart: string[] = [];
export function add({ item }: { item: string }, context: { name: string }) {
  if (!item) throw new RangeError("no item");
  return \`\${context.name} has \${cart.push(item)}\`;
}
export const TOOLS = { add };
`,
  "app/setup.ts": `export const make = async (task: { name: string }) => ({ name: task.name.toString() });`,
  "runs.jsonl": jsonLines(runs("RangeError")),
  "tasks.json": TASKS,
};

describe.each([
  ["py", PYTHON],
  ["ts", TYPESCRIPT],
])("plain functions in a .%s file", (extension, files) => {
  const [tools, context] = [`app/tools.${extension}`, `app/setup.${extension}:make`];
  const test = it.skipIf(extension === "py" && !hasPython);

  test.each([`${tools}:TOOLS`, tools])("replays %s, with each run's own task", async (named) => {
    const args = ["runs.jsonl", "--tools", named, "--context", context, "--tasks", "tasks.json", ...ONCE];
    const audit = await auditJson(args, { cwd: tempFolder(files) });
    expect(audit.cases.map(({ controls }) => controls.N?.checks.output)).toEqual(["match", "match", "difference"]);
  });

  test("names what is missing", async () => {
    const cwd = tempFolder(files);
    const refusal = async (...args: string[]) => {
      const { code, stderr } = await samerun(["audit", "runs.jsonl", "--case", "ada", ...args, ...ONCE], { cwd });
      expect(code).toBe(2);
      return stderr;
    };
    expect(await refusal("--tools", `${tools}:TOLS`)).toContain("nothing named TOLS");
    expect(await refusal("--tools", tools, "--context", context)).toContain("give the tasks with --tasks FILE");
  });
});

describe.skipIf(!hasPython)("the options around --tools", () => {
  const NAMED = ["--tools", "app/tools.py", "--context", "app/setup.py:make", ...ONCE];
  const withRuns = (...rows: object[]) =>
    tempFolder({ ...PYTHON, "runs.jsonl": jsonLines(rows.map((row) => ({ task: { name: "ada" }, ...row }))) });

  it("runs no function that is private, imported or the context's", async () => {
    const calls = ["_wipe", "getcwd", "make"].map((tool) => call(tool, {}, `LookupError: no tool named ${tool}`));
    expect(rung(await auditJson(["runs.jsonl", ...NAMED], { cwd: withRuns({ calls }) }), "output")).toEqual([1, 0, 0]);
  });

  it("does not run a tool of --from-log, and still judges the steps after it", async () => {
    const search = call("web_search", {}, "news");
    const cwd = withRuns(
      { calls: [search, call("add", { item: "tea" }, "ada has 1")] },
      { calls: [search, call("add", { item: "tea" }, "ada has 5")] },
    );
    const audit = await auditJson(["runs.jsonl", "--from-log", "web_*", ...NAMED], { cwd });
    expect(audit.cases.map(({ controls }) => controls.N?.checks.output)).toEqual(["unknown", "difference"]);
  });

  it("leaves a log without calls out of the gate under --min-steps 1", async () => {
    const cwd = withRuns(
      { id: "hello", messages: [{ role: "user", content: "Hello" }] },
      { id: "tea", calls: [call("add", { item: "tea" }, "ada has 1")] },
    );
    const { out } = await auditJson(["runs.jsonl", ...NAMED], { cwd });
    const gate = ["admit", out, "--contract", "output"];
    expect((await samerun(gate)).code).toBe(3);
    expect((await samerun([...gate, "--min-steps", "1"])).code).toBe(0);
  });

  it.each([
    [["--context", "app/setup.py:make"], "--context needs --tools"],
    [["--tools", "app/tools.py", "--env", "app/tools.py"], "--tools stands in place of --env"],
    [["--tools", "app/tools.py", "--tasks", "runs.jsonl"], "runs.jsonl: line 2"],
  ])("refuses %j", async (args, message) => {
    const { code, stderr } = await samerun(["audit", "runs.jsonl", ...args, ...ONCE], { cwd: tempFolder(PYTHON) });
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
