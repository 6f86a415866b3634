import { basename } from "node:path";
import { z } from "zod";
import { type ArchiveFile, InputError, schemas, stringifyJson, type Verdict, validate } from "../../plugin.js";
import { findScoreFile } from "./layout.js";

/** A case's archived verdict, or why it has none. */
export type VerdictOf = (id: string) => Verdict | string;

const headerSchema = z.object({ correct_count: schemas.number, total_count: schemas.number });
const rowSchema = z.object({ id: z.string(), valid: z.boolean().default(false), error: schemas.json.optional() });

const PASSED: Verdict = { success: true, diagnostics: "null" };

/** A header, then a row for each failure. Since a pass is only an absence, the two must agree. */
async function readScoreFile(file: ArchiveFile): Promise<{ total: number; listed: Map<string, Verdict> }> {
  let header: z.output<typeof headerSchema> | undefined;
  const listed = new Map<string, Verdict>();
  for await (const record of file.rows()) {
    if ("error" in record) throw new InputError(record.error);
    if (!header) {
      header = validate(headerSchema, record.value, `line ${record.line}`);
      continue;
    }
    const { id, valid, error } = validate(rowSchema, record.value, `line ${record.line}`);
    // Older releases list a failed inference twice.
    if (listed.has(id)) continue;
    listed.set(id, { success: valid, ...(error === undefined ? {} : { diagnostics: stringifyJson(error) }) });
  }
  if (!header) throw new InputError("it is empty");
  const failures = header.total_count - header.correct_count;
  if (failures !== listed.size)
    throw new InputError(`its header counts ${failures} failed, and it lists ${listed.size}`);
  return { total: header.total_count, listed };
}

/** The verdicts of a result file, whose rows have `ids`. */
export async function readScores(
  file: ArchiveFile,
  ids: string[],
): Promise<{ verdictOf: VerdictOf; warning?: string }> {
  const path = await findScoreFile(file);
  if (!path) return { verdictOf: () => "no score file was found beside the results or in the matching score folder" };
  try {
    const { total, listed } = await readScoreFile(file.companion(path));
    const seen = new Set<string>();
    const repeated = new Set(ids.filter((id) => seen.size === seen.add(id).size));
    const scoredAll = new Set([...seen, ...listed.keys()]).size <= total;
    const unlisted = scoredAll ? PASSED : "the score file counts fewer cases than were run, and does not list this one";
    const ambiguous = "the result file has this id more than once, so its score is ambiguous";
    return { verdictOf: (id) => (repeated.has(id) ? ambiguous : (listed.get(id) ?? unlisted)) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const reason = `the score file ${basename(path)} cannot be used: ${error.message}`;
    return { verdictOf: () => reason, warning: `${reason}; restore it, or run \`bfcl evaluate\` again` };
  }
}
