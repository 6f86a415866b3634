/** An audit's outcomes and what it ran on, with no archived text, no time and no path of a machine: fit to commit. */

import { basename } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../core/archive/json-records.js";
import { OUTCOMES } from "../../core/contract/outcome.js";
import { isJsonObject } from "../../core/trace/json.js";
import { InputError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { mapValues } from "../../support/map-values.js";
import { compareText, toJson } from "../../support/text.js";
import { formatVersion, validate } from "../../support/validate.js";
import { outcomesOf } from "../formats/json.js";
import type { Report } from "../model/report.js";
import { describeControl, describeLimits } from "../sections/provenance.js";
import { Redactor } from "../text/veil.js";

const KIND = "samerun-baseline";
const outcomes = z.record(z.string(), z.enum(OUTCOMES));

const baselineFile = z.object({
  version: formatVersion(1),
  /** Facts by name, such as `runtime` or `version of pydantic`. */
  provenance: z.record(z.string(), z.string()).default({}),
  unreadable: z.int().min(0).default(0),
  cases: z
    .array(
      z.object({
        id: z.string(),
        controls: z.record(
          z.string(),
          z.object({ checks: outcomes, contracts: outcomes, faithfulSteps: z.int().min(0) }),
        ),
      }),
    )
    .min(1, "a baseline without cases would pass anything")
    .refine((cases) => new Set(cases.map(({ id }) => id)).size === cases.length, "an id occurs twice"),
});

export type Baseline = z.output<typeof baselineFile>;

const distinct = (values: string[]) => [...new Set(values)].sort(compareText).join(", ");
const digest = (hashes: string[]) => sha256(distinct(hashes)).slice(0, 12);

function provenanceOf({ plan, runtimes, inputs, attempts, contracts }: Report): Record<string, string> {
  const facts = new Map<string, string[]>();
  const note = (name: string, value: string) => facts.get(name)?.push(value) ?? facts.set(name, [value]);
  const { settings = {}, settingsByPath = [] } = plan.selection;
  note("samerun", plan.samerun);
  note("platform", plan.machine.platform);
  note("repetitions", String(plan.repeat));
  note("inputs", `${inputs.length} with hash ${digest(inputs.map(({ hash }) => hash))}`);
  for (const control of plan.controls) note(`control ${control.name}`, describeControl(control));
  for (const limits of attempts.limits.values()) note("caps", describeLimits(limits));
  if (attempts.stoppedEarly) note("stop early", "yes");
  for (const { name, checks, masks } of contracts) {
    if (masks) note(`contract ${name}`, `${checks.join(", ")}; masks with hash ${digest([JSON.stringify(masks)])}`);
  }
  for (const [key, value] of [settings, ...settingsByPath.map((each) => each.settings)].flatMap(Object.entries)) {
    note(`setting ${key}`, new Redactor().value(String(value), key));
  }
  for (const { name, versions, sources } of runtimes) {
    note("runtime", basename(name));
    for (const [library, version] of Object.entries(versions)) note(`version of ${library}`, version);
    for (const [path, hash] of Object.entries(sources)) note(`source ${basename(path)}`, hash.slice(0, 12));
  }
  const sorted = [...facts].sort(([left], [right]) => compareText(left, right));
  return Object.fromEntries(sorted.map(([name, values]) => [name, distinct(values)]));
}

export function baselineOf(report: Report): Baseline {
  const cases = report.cases.map(({ id, controls }) => ({
    id,
    controls: mapValues(controls, ({ checks, contracts, faithfulSteps }) => {
      return { checks: outcomesOf(checks), contracts: outcomesOf(contracts), faithfulSteps };
    }),
  }));
  cases.sort((left, right) => compareText(left.id, right.id));
  return { version: 1, provenance: provenanceOf(report), unreadable: report.listing.unreadable.length, cases };
}

/** A case a line, so that a change to it reads well in a review. */
export function* baselineReport(report: Report): Generator<string> {
  const { cases, ...head } = baselineOf(report);
  yield `${toJson({ kind: KIND, ...head }, 2).slice(0, -2)},\n  "cases": [`;
  for (const [index, each] of cases.entries()) yield `${index > 0 ? "," : ""}\n    ${toJson(each)}`;
  yield "\n  ]\n}\n";
}

export async function readBaseline(path: string): Promise<Baseline> {
  const content = await readJsonFile(path);
  if (isJsonObject(content) && content.kind === KIND) return validate(baselineFile, content, path);
  throw new InputError(`${path} is not a baseline. Write one with: samerun report DIR --format baseline`);
}
