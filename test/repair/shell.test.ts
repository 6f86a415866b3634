import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { answers, asks, user } from "../formats/read.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";

const SUM = `export class Environment {
  total = 0;
  call(tool, { n }) { return String((this.total += n)); }
  verdict() { return { success: this.total === 3 }; }
}`;

const add = (n: number, total: number) => [asks([`c${n}`, "add", `{"n":${n}}`]), answers(`c${n}`, String(total))];
const messages = [
  user("Add one."),
  ...add(1, 1),
  ...add(5, 6),
  { role: "assistant", content: "Done." },
  user("Now two."),
  ...add(2, 8),
];
const cwd = tempFolder({ "sum.mjs": SUM, "runs.jsonl": jsonLines([{ id: "a", messages, verdict: false }]) });
const lastLineOf = (name: string) => JSON.parse(readFileSync(join(cwd, name), "utf8").trim().split("\n").at(-1));

let audited: string;
beforeAll(async () => {
  const options = ["--env", "sum.mjs", "--control", "N", "--repeat", "1", ...sandboxFlags];
  audited = (await auditJson(["runs.jsonl", ...options], { cwd })).out;
});

it("skips a step of a chat log, goes on with the rest, and saves over no other file", async () => {
  const input = [".reply", ".skip", ".reply", ".rest", ".answer Three.", ".save runs.jsonl", ".save mended.jsonl"].join(
    "\n",
  );
  const { stdout, stderr } = await samerun(["shell", audited, "a", "--at", "1"], { cwd, input });
  expect(stdout).toMatch(/asked: Add one.*step 2 is left out.*user: Now two.*differs from step 3.*It passes/s);
  expect(stderr).toMatch(/^Step 2 comes first.*\nruns.jsonl exists already/);
  expect(lastLineOf("mended.jsonl")).toMatchObject({ steps: 2, verdict: { success: true } });
});

it("grades and saves a served branch when its client leaves without finishing", async () => {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "add", arguments: { n: 7 } } };
  const served = await samerun(["shell", audited, "a", "--at", "1", "--serve", "left.jsonl"], {
    cwd,
    input: jsonLines([call]),
  });
  expect(JSON.parse(served.stdout).result.content).toEqual([{ type: "text", text: "8" }]);
  expect([served.code, lastLineOf("left.jsonl")]).toMatchObject([0, { steps: 2, verdict: { success: false } }]);
});
