// Runs the gate over the corpus of ordinary tools: a baseline for each file, and then a check of each edit.
import { join } from "node:path";
import { check } from "../../dist/index.js";
import { tempFolder } from "../helpers/files.js";
import { type Edit, python, type ToolFile, writeEdited } from "../ordinary/corpus.js";

async function gateFor(file: ToolFile) {
  const options = {
    baseline: join(tempFolder(), "baseline.json"),
    jobs: 1,
    ...(file.language === "python" && { python }),
  };
  const written = await check(file.log, { ...options, env: file.path, update: true });
  const run = (edit?: Edit) => check(file.log, { ...options, env: edit ? writeEdited(edit, tempFolder()) : file.path });
  return { written, run };
}

/** What the gate got wrong about these edits of one file. */
export async function misjudged(file: ToolFile, edits: Edit[]): Promise<string[]> {
  const { written, run } = await gateFor(file);
  const wrong = written.outcome === "same" ? [] : [`--update: ${written.outcome}`];
  for (const edit of [undefined, ...edits]) {
    const expected = !edit || edit.group === "harmless" ? "same" : "changed";
    const { outcome, cases } = await run(edit).catch((error) => ({ outcome: String(error), cases: [] }));
    const message = cases.find((each) => each.message)?.message ?? "";
    if (outcome !== expected) wrong.push(`${edit?.name ?? "unchanged"}: ${outcome} ${message}`.trim());
  }
  return wrong;
}
