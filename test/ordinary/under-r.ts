// Audits files of the corpus, edited or not, under control R.
import { join } from "node:path";
import { auditJson } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { outputsUnder, searchAttempts } from "../recover/support.js";
import { type Edit, files, python, type ToolFile, writeEdited } from "./corpus.js";

export async function underR(file: ToolFile, path = file.path, runs = ["*"]) {
  const interpreter = file.language === "python" ? ["--python", python] : [];
  const cases = runs.flatMap((run) => ["--case", run]);
  const audit = await auditJson([file.log, "--env", path, ...interpreter, ...cases, "--control", "R", "--repeat", "1"]);
  const renamed = audit.cases.some(({ controls }) => controls.R.recovered?.renamed);
  return { outcomes: Object.values(outputsUnder(audit)), attempts: searchAttempts(audit.out), renamed };
}

/** The outcomes of the runs that contradict a wrong edit. */
export async function editedUnderR(edit: Edit): Promise<string[]> {
  const file = files.find(({ name }) => name === edit.file) as ToolFile;
  return (await underR(file, writeEdited(edit, join(tempFolder(), "project")), edit.contradictedBy)).outcomes;
}
