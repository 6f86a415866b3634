import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { SaxesParser } from "saxes";
import { describe, expect, it } from "vitest";
import { withoutLogCommands } from "../../src/support/log-commands.js";
import { samerun } from "../helpers/cli.js";
import { projectRoot } from "../helpers/files.js";
import { render, run, storeAudit } from "./audits.js";

const COMMAND = /^\s*::[\w-]+( .*)?::|##(vso|teamcity)?\[/im;
const ID = "a ##[error]b ##vso[task.complete]c";
const TEXT = "log\n  ::error file=a.py::boom\n##teamcity[buildStop]";
const NO_CI = { GITHUB_ACTIONS: undefined, TF_BUILD: undefined, TEAMCITY_VERSION: undefined };

const folder = storeAudit([run(ID, ["a"]), run("differs", [TEXT], ["ok"])]);
const under = (env: object, ...args: string[]) => samerun(args, { env: { ...NO_CI, ...env } });

describe("text that a CI system would obey", () => {
  it("is spelled out, in a way that JSON reads back", () => {
    const parts = ["#", "##", "[", "vso", "TeamCity", ":", "::", "error", " ", "\n", "\\"];
    const texts = fc.array(fc.constantFrom(...parts), { maxLength: 14 }).map((some) => some.join(""));
    const property = fc.property(texts, (text) => {
      expect(withoutLogCommands(text)).not.toMatch(COMMAND);
      expect(JSON.parse(withoutLogCommands(JSON.stringify(text)))).toBe(text);
      if (!COMMAND.test(text)) expect(withoutLogCommands(text)).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it("reaches neither stdout nor stderr, and JSON and JUnit keep their values", async () => {
    const results = [
      await under({}, "report", folder, "--json"),
      await under({}, "report", folder, "--format", "junit"),
      await under({}, "show", folder, "differs"),
      await under({}, "show", folder, "no-such-case"),
    ];
    for (const { stdout, stderr } of results) expect(stdout + stderr).not.toMatch(COMMAND);
    const [json, junit, shown, failed] = results;
    expect(JSON.parse(json.stdout)).toEqual(JSON.parse(await render(folder, "json")));
    const names: string[] = [];
    const parser = new SaxesParser();
    parser.on("opentag", ({ attributes }) => names.push(attributes.name));
    parser.write(junit.stdout).close();
    expect(names).toContain(ID);
    expect(shown.stdout).toContain("\\u003a:error file=a.py::boom");
    expect(failed.stderr).toContain("#\\u0023[error]");
  });

  it("stays as it is in CSV and in a list of ids, where the CI system is kept from it", async () => {
    const csv = await under({ GITHUB_ACTIONS: "true" }, "report", folder, "--format", "csv");
    expect(csv.stdout).toBe(await render(folder, "csv"));
    expect(csv.stderr).toMatch(/^::stop-commands::[\da-f-]{36}\n$/);
    const list = ["admit", folder, "--contract", "output", "--list"];
    expect((await under({}, ...list)).stdout).toBe(`${ID}\n`);
    const refused = await under({ TF_BUILD: "True" }, ...list);
    expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("Write it to a file") });
  });

  it("has no way around the guard", () => {
    const source = join(projectRoot, "src");
    const writers = readdirSync(source, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".ts"))
      .filter((file) => /process\.std(out|err)\.write|console\.\w+\(/.test(readFileSync(join(source, file), "utf8")));
    expect(writers.sort()).toEqual(["record/mcp-proxy.ts", "terminal/output.ts"]);
  });
});
