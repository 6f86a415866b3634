// A log with no time in it, of a tool whose result depends on the day. On most days its fee is 0, or the cap.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { type Call, chatLog, pythonTools } from "../recover/support.js";

const tools = (rate: number) =>
  pythonTools({
    fee: `{"fee": min(10.0, max(0, (date.today() - date(2023, 5, 20)).days) * ${rate})}`,
    lucky: "int(hashlib.md5(str(time.time_ns()).encode()).hexdigest()[:8], 16)",
    lend: 'int("sold out")',
  });

function project(calls: Call[]) {
  const cwd = tempFolder({ "tools.py": tools(0.25), "runs.jsonl": chatLog({ late: calls }) });
  const check = (...flags: string[]) =>
    samerun(["check", "runs.jsonl", "--env", "tools.py", ...sandboxFlags, ...flags], { cwd });
  return { cwd, check };
}

it("finds the day from the fee, and so fails a higher rate", async () => {
  const { cwd, check } = project([["fee", {}, '{"fee": 2.75}']]);
  expect((await check("--update")).stdout).not.toContain("no ids and times were found");
  writeFileSync(join(cwd, "tools.py"), tools(0.5));
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("fee is 5.5, was 2.75") });
});

it("says so where the log's times are not found", async () => {
  const { stdout } = await project([["lucky", {}, "1234567890"]]).check("--update");
  expect(stdout).toContain("no ids and times were found that give what was logged, as at step 1 of runs/late");
});

it("says so too where --update looks for them again, since the code draws in another way", async () => {
  const { cwd, check } = project([["lucky", {}, "1234567890"]]);
  await check("--update");
  writeFileSync(join(cwd, "tools.py"), tools(0.25).replace("str(time.time_ns())", "str(uuid.uuid4())"));
  expect((await check("--update")).stdout).toContain("no ids and times were found");
});

it("names a step whose error the log lacks, but not one that it has under the harness's own label", async () => {
  const message = "invalid literal for int() with base 10: 'sold out'";
  const { stdout } = await project([
    ["lend", {}, `Error: ${message}`],
    ["lend", {}, "lent"],
  ]).check("--update");
  expect(stdout).toContain("1 step raised an error that the log does not show, such as step 2 of runs/late");
});
