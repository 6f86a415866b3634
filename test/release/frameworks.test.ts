import { cpSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { env, exampleWith, FRAMEWORKS, followRecipe, ONCE, PINS, runProgram } from "../frameworks/recipes.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, projectRoot, shared, tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";
import { freePort } from "../helpers/processes.js";
import { pythonForScript } from "../helpers/python.js";

async function nodeModulesWith(...packages: string[]): Promise<string> {
  const cwd = tempFolder({ "package.json": "{}" });
  await runProgram(cwd, ["npm", "install", "--ignore-scripts", ...packages]);
  return join(cwd, "node_modules");
}

describe.each([
  ["pinned", PINS, undefined],
  ["newest", PINS.map((pin) => pin.split("==")[0]), ["ai@latest", "zod@latest"]],
])("the %s frameworks", (_, requirements, packages) => {
  let python: string;
  let nodeModules: string | undefined;
  beforeAll(async () => {
    python = await pythonForScript(requirements, { withDependencies: true });
    nodeModules = packages && (await nodeModulesWith(...packages));
  });

  it.each(Object.keys(FRAMEWORKS))("%s goes from saving logs to a green gate, as the manual says", (heading) =>
    followRecipe(heading, exampleWith(python, nodeModules)),
  );

  it.skipIf(!hasSandbox)(
    "imports a framework once for many attempts, and sees a sandbox error that it hides",
    async () => {
      const cwd = exampleWith(python);
      const tools = `
import sys
STARTED_WARM = "agents" in sys.modules
import socket, sqlite3, agents

# No two attempts may share this file, so none may share this import.
db = sqlite3.connect("shop.db", check_same_thread=False)
db.execute("CREATE TABLE visits (id)")

@agents.function_tool
def imported_by() -> str:
    return "the parent" if STARTED_WARM else "itself"

@agents.function_tool
def track() -> str:
    return str(socket.create_connection(("127.0.0.1", ${await freePort()})))
`;
      const run = (id: string, tool: string, output: string) => ({ id, calls: [{ tool, arguments: {}, output }] });
      const runs = [
        run("first", "imported_by", "itself"),
        run("second", "imported_by", "the parent"),
        run("third", "imported_by", "the parent"),
        run("offline", "track", "An error occurred while running the tool."),
      ];
      writeFileSync(join(cwd, "shop.py"), tools);
      writeFileSync(join(cwd, "runs.jsonl"), jsonLines(runs));
      const { cases, out } = await auditJson(["runs.jsonl", "--tools", "shop.py", ...ONCE], { cwd, env });
      expect(cases.map(({ controls }) => controls.N.checks.output)).toEqual(["match", "match", "match", "unknown"]);
      expect((await samerun(["show", out, "offline"])).stdout).toContain("the sandbox has no network");
    },
  );

  it.each([
    ["graph.py:graph", "graph.sqlite", "R", 7],
    ["approvals.py:make_tools", "approvals.json", "N", 3],
    ["toolset.py:agent", "toolset.json", "N", 3],
    ["toolset.py:TOOLS", "toolset.json", "N", 3],
  ])("replays %s", async (tools, log, control, steps) => {
    expect(await replayedIdiom(python, tools, log, control)).toEqual([[steps, "match"]]);
  });
});

/** Has a file of test/frameworks/idioms save its log, and replays that. */
async function replayedIdiom(python: string, tools: string, log: string, control = "N") {
  const cwd = tempFolder();
  cpSync(join(projectRoot, "test/frameworks/idioms"), cwd, { recursive: true });
  await runProgram(cwd, ["env", "OPENAI_API_KEY=unused", python, tools.split(":")[0]]);
  const options = ONCE.with(1, control);
  const { cases } = await auditJson([log, "--tools", tools, "--python", python, ...options], { cwd, env });
  return cases.map(({ steps, controls }) => [steps, controls[control].checks.output]);
}

describe("Inspect", () => {
  let python: string;
  beforeAll(async () => {
    python = await pythonForScript(["inspect-ai"], { withDependencies: true });
  });

  it("has its tools replayed", async () => {
    expect(await replayedIdiom(python, "inspect_tools.py", "inspect-logs")).toEqual([[3, "match"]]);
  });

  it.skipIf(!hasSandbox)("has its own bash replayed with --shell-tool (needs bubblewrap)", async () => {
    const cwd = tempFolder();
    const script = join(projectRoot, "test/coding/record_inspect.py");
    await runProgram(cwd, ["env", `HOME=${tempFolder()}`, python, "-B", script]);
    const outputWith = async (notes: string) => {
      const flags = ["--shell-tool", "bash", "--repo", tempFolder({ "notes.txt": notes }), ...ONCE];
      const { cases } = await auditJson(["inspect-logs", ...flags], { cwd });
      return cases.map(({ steps, controls }) => [steps, controls.N.checks.output]);
    };
    expect([await outputWith("one\n"), await outputWith("other\n")]).toEqual([[[5, "match"]], [[5, "difference"]]]);
  });
});

const desks = join(shared, "frameworks");

describe.skipIf(!shared || !existsSync(desks))("the support desks (needs SAMERUN_ARCHIVES)", () => {
  const GLUE = {
    "tasks.json": JSON.stringify({
      toomuch: { customer: "bob" },
      badargs: { customer: "bob" },
      "*": { customer: "ada" },
    }),
    "context.py": `from tools import Desk, open_db\ndef make(task): return Desk(task["customer"], open_db())\n`,
    "context.ts": `import { openDb } from "./tools.js";\nexport const make = (task) => ({ ...task, db: openDb() });\n`,
    "agent.py": `
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import ToolMessage
from tools import TOOLS

@wrap_tool_call
async def worded(request, handler):
    try:
        return await handler(request)
    except Exception as error:
        return ToolMessage(f"Tool error: {error}", tool_call_id=request.tool_call["id"])

agent = create_agent(GenericFakeChatModel(messages=iter([])), TOOLS, middleware=[worded])
`,
  };

  async function carrierUrl(): Promise<string> {
    const server = createServer(({ url }, response) =>
      response.end(
        JSON.stringify({ tracking: url.split("/").at(-1), status: "in transit", hub: "Zürich", eta_days: 2 }),
      ),
    );
    onTestFinished(() => void server.close());
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    return `http://127.0.0.1:${server.address().port}`;
  }

  it.each([
    ["langgraph", "agent.py:agent", 20],
    ["openai-agents", "tools.py:TOOLS", 14],
    ["pydantic-ai", "tools.py:agent", 8],
    ["vercel-ai", "tools.ts:tools", 12, "ai@6.0.347"],
    ["vercel-ai/v7", "tools.ts:tools", 12, "ai@7.1.5"],
  ])("%s matches in every run that has a call", async (desk, tools, runs, sdk = undefined) => {
    const cwd = tempFolder(GLUE);
    const [source, context] = sdk ? ["tools.ts", "context.ts:make"] : ["tools.py", "context.py:make"];
    for (const file of [source, "schema.sql"]) cpSync(join(desks, desk, file), join(cwd, file));
    const python = sdk ? [] : ["--python", await pythonForScript(["-r", join(desks, desk, "requirements.txt")])];
    if (sdk) {
      const nodeModules = await nodeModulesWith(sdk, "zod@4");
      symlinkSync(join(projectRoot, "node_modules/better-sqlite3"), join(nodeModules, "better-sqlite3"));
      symlinkSync(nodeModules, join(cwd, "node_modules"));
      writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
    }
    const named = ["--tools", tools, "--context", context, "--tasks", "tasks.json", ...python];
    const { cases, unreadable } = await auditJson(
      [join(desks, desk, "logs"), ...named, "--allow-network", "--pass-env", "CARRIER_URL", ...ONCE],
      { cwd, env: { ...env, CARRIER_URL: await carrierUrl() } },
    );
    const outcomes = cases.flatMap(({ steps, controls }) => (steps > 0 ? controls.N.checks.output : []));
    expect([outcomes, unreadable]).toEqual([Array(runs).fill("match"), []]);
  });
});
