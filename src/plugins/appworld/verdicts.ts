/** A task's verdict, from the experiment's evaluation files and its own report. */
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type ArchiveFile, InputError, isJsonObject, type JsonObject, schemas, type Verdict } from "../../plugin.js";
import type { Part, TaskFolder } from "./task-folder.js";

const REPORT = "evaluation/report.md";

const requirements = z.array(z.object({ requirement: z.string() }));

const evaluation = z
  .object({
    success: z.boolean().optional(),
    passes_fully: z.boolean().optional(),
    num_tests: schemas.number.optional(),
    passes: requirements,
    failures: requirements,
  })
  .transform(({ success, passes_fully, num_tests, passes, failures }): Verdict => {
    const total = num_tests ?? passes.length + failures.length;
    return {
      success: success ?? passes_fully ?? passes.length === total,
      passed: passes.length,
      failed: failures.length,
      total,
      tests: [
        ...passes.map(({ requirement }) => ({ name: requirement, passed: true })),
        ...failures.map(({ requirement }) => ({ name: requirement, passed: false })),
      ],
    };
  });

/** The report wraps requirements and drops what looks like markup, so only its counts are exact. */
async function readReport(file: ArchiveFile): Promise<Verdict> {
  const text = await file.text();
  const [passed, failed, total] = ["Passed", "Failed", "Total"].map((label) => {
    const count = new RegExp(`^Num ${label} +Tests *: *(\\d+)\\s`, "m").exec(text)?.[1];
    if (count === undefined) throw new InputError(`it has no line "Num ${label} Tests"`);
    return Number(count);
  });
  return { success: passed === total, passed, failed, total };
}

/** One evaluation file serves hundreds of tasks, so those of the experiment being read are kept. */
let cache = { experiment: "", files: new Map<string, JsonObject | undefined>() };

async function resultsByTask(file: ArchiveFile, experiment: string): Promise<JsonObject | undefined> {
  if (cache.experiment !== experiment) cache = { experiment, files: new Map() };
  const { files } = cache;
  const status = await stat(file.path).catch(() => undefined);
  const key = `${file.path}\n${status?.size}\n${status?.ctimeMs}`;
  if (!files.has(key)) {
    const content = await file.first();
    const results = isJsonObject(content) && isJsonObject(content.individual) ? content.individual : {};
    files.set(key, isJsonObject(content) ? results : undefined);
  }
  return files.get(key);
}

export async function readVerdict(
  folder: TaskFolder,
  file: ArchiveFile,
  warn: (text: string) => void,
): Promise<Part<Verdict>> {
  const found: [source: string, verdict: Verdict][] = [];
  const { experiment, id } = folder;
  const names = experiment ? await readdir(join(experiment, "evaluations")).catch(() => []) : [];
  for (const name of names.filter((each) => /^[^.].*\.json(\.gz)?$/i.test(each)).sort()) {
    const source = `evaluations/${name}`;
    const results = await resultsByTask(file.companion(join(experiment ?? "", source)), experiment ?? "");
    if (results && !Object.hasOwn(results, id)) continue;
    const verdict = evaluation.safeParse(results?.[id]).data;
    if (verdict) found.push([source, verdict]);
    else warn(`${source} is damaged, and was not used; run "appworld evaluate" again`);
  }
  const report = await folder.read(REPORT, readReport);
  if (report.value) found.push([REPORT, report.value]);

  const [first] = found;
  if (!first) return report;
  // Running a task again replaces its folder, but not the experiment's evaluation files.
  const [source, verdict] = first;
  const counts = ({ success, passed, failed, total }: Verdict) => String([success, passed, failed, total]);
  const rival = found.find(
    ([, other]) =>
      counts(other) !== counts(verdict) ||
      (other.tests && JSON.stringify(other.tests) !== JSON.stringify(verdict.tests)),
  );
  return rival ? { absent: `${source} and ${rival[0]} disagree; run "appworld evaluate" again` } : { value: verdict };
}
