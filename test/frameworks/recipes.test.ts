import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { freePort } from "../helpers/processes.js";
import { pythonForScript } from "../helpers/python.js";
import { env, exampleWith, FRAMEWORKS, followRecipe, ONCE, PINS } from "./recipes.js";

describe.skipIf(!hasPython)("the pinned frameworks (needs Python)", () => {
  let python: string;
  beforeAll(async () => {
    python = await pythonForScript(PINS, { withDependencies: true });
  });

  it.each(Object.keys(FRAMEWORKS))("%s replays each form of its logs, and the gate catches breaks", (heading) =>
    followRecipe(heading, exampleWith(python), { quick: true }),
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
});
