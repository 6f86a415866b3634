import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { modelServer } from "./model-server.js";

/** Writes a page's titled examples into a folder, and runs its commands and then `script` there. */
async function follow(page: string, script: string, adapt: (command: string) => string) {
  const text = readFileSync(join(projectRoot, "docs", page), "utf8");
  const files = [...text.matchAll(/^```\w+ title="(.+)"\n([\s\S]*?)^```/gm)].map(([, name, content]) => [
    name,
    content,
  ]);
  const cwd = tempFolder(Object.fromEntries(files));
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(projectRoot, join(cwd, "node_modules/samerun"));
  let printed = "";
  for (const [command] of text.matchAll(/^samerun (?:record|admit|study) .*/gm)) {
    const { code, stdout, stderr } = await samerun(adapt(command).split(" ").slice(1), { cwd });
    expect(code, `${command}\n${stderr}`).toBe(0);
    printed += stdout;
  }
  return printed + (await promisify(execFile)(process.execPath, [script], { cwd })).stdout;
}

const EXAMPLE_URL = "http://127.0.0.1:8080/v1";

test("the examples of docs/studies/binding.md work, on fewer workflows", async () => {
  const { baseUrl } = await modelServer([{ content: '{"decision": "CLARIFY"}' }]);
  const printed = await follow("studies/binding.md", "guard.mjs", (command) =>
    command
      .replace(EXAMPLE_URL, baseUrl)
      .replace("--workflows 20", "--workflows 1")
      .replace(/study binding$/, "$& --workflows 1")
      .replace("--sample 20", "--sample 2"),
  );
  expect(printed).toMatch(
    /Scripted agents[\s\S]*renewal-1 .* drift[\s\S]*smollm2[\s\S]*Not run: the account was acct_7/,
  );
});
