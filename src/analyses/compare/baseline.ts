/** An audit's outcomes and what it ran on, with no archived text, no time and no path of a machine: fit to commit. */
import { z } from "zod";
import { readJsonFile } from "../../core/archive/json-records.js";
import { OUTCOMES } from "../../core/contract/outcome.js";
import { isJsonObject } from "../../core/trace/json.js";
import { InputError } from "../../support/errors.js";
import { formatVersion, validate } from "../../support/validate.js";

export const BASELINE_KIND = "samerun-baseline";
const outcomes = z.record(z.string(), z.enum(OUTCOMES));

const judged = z.object({
  checks: outcomes,
  contracts: outcomes,
  faithfulSteps: z.int().min(0),
  recovered: z.object({ values: z.int(), renamed: z.int() }).optional(),
  /** The steps after the faithful ones that match too. Absent if `output` matches, and in the baselines of 0.1.0. */
  laterMatches: z.array(z.int()).optional(),
});

const baselineFile = z.object({
  version: formatVersion(1),
  /** Facts by name, such as `runtime` or `version of pydantic`. */
  provenance: z.record(z.string(), z.string()).default({}),
  unreadable: z.int().min(0).default(0),
  /** Nobody asked for R, so it is there only if a run needed it. */
  goesOnToR: z.boolean().optional(),
  cases: z
    .array(
      z.object({
        id: z.string(),
        controls: z.record(z.string(), judged),
        /** The control whose result the audit took for R without a search, if that is not N. */
        standInForR: z.string().optional(),
      }),
    )
    .min(1, "a baseline without runs would pass anything")
    .refine((cases) => new Set(cases.map(({ id }) => id)).size === cases.length, "an id occurs twice"),
});

export type Baseline = z.output<typeof baselineFile>;

export async function readBaseline(path: string): Promise<Baseline> {
  const content = await readJsonFile(path);
  if (isJsonObject(content) && content.kind === BASELINE_KIND) return validate(baselineFile, content, path);
  throw new InputError(`${path} is not a baseline. Write one with: samerun report DIR --format baseline`);
}
