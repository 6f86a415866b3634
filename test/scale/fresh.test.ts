import { join } from "node:path";
import { expect, it } from "vitest";
import { auditJson, rung } from "../helpers/cli.js";
import { jsonLines, projectRoot, tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { expectFreshToAgree } from "./fresh.js";

it("--fresh agrees with the default on a sample of the shipped traces", () =>
  expectFreshToAgree([join(projectRoot, "traces"), "--sample", "6", "--control", "N"]));

it.skipIf(!hasPython)(
  "--fresh runs each attempt in the process that imported its environment (needs Python)",
  async () => {
    const cwd = tempFolder({
      "tools.py":
        "import os\nPID = os.getpid()\nclass Environment:\n    def call(self, *_): return os.getpid() == PID\n",
      "a.jsonl": jsonLines(["1", "2", "3"].map((id) => chat(id, [["unforked", "true"]]))),
    });
    const outputs = async (...flags: string[]) =>
      rung(
        await auditJson(["a.jsonl", "--env", "tools.py", "--no-sandbox", "--control", "N", ...flags], { cwd }),
        "output",
      );
    expect(await outputs("--fresh")).toEqual([3, 0, 0]);
    expect(await outputs()).toEqual([0, 3, 0]);
  },
);
