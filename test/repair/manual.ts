import { readFileSync } from "node:fs";
import { join } from "node:path";
import { samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

/** Runs the manual's `shell` command for the audit that it calls `name`, on the audit in `folder`. */
export async function repairAsInManual(name: string, folder: string) {
  const manual = readFileSync(join(projectRoot, "docs/guides/reuse.md"), "utf8");
  const [, words, input] = new RegExp(`samerun shell ${name} (.+?) <<'END'\n(.+?)END`, "s").exec(manual);
  const cwd = tempFolder();
  const result = await samerun(["shell", folder, ...words.replaceAll("'", "").split(" ")], { cwd, input });
  return { ...result, saved: join(cwd, `${name}-repaired.jsonl`) };
}
