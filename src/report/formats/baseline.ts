import { basename } from "node:path";
import { BASELINE_KIND, type Baseline } from "../../analyses/compare/baseline.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { sha256 } from "../../support/hash.js";
import { mapValues } from "../../support/map-values.js";
import { compareText, toJson } from "../../support/text.js";
import { judgeSteps } from "../case/steps.js";
import { buildReport, type CaseInFull, type Report, type ReportOptions } from "../model/report.js";
import { describeControl, describeLimits } from "../sections/provenance.js";
import { Redactor } from "../text/redactor.js";
import { outcomesOf } from "./json.js";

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

function baselineCase(each: CaseInFull, audit: StoredAudit): Baseline["cases"][number] {
  const controls = mapValues(each.summary.controls, ({ checks, contracts, faithfulSteps, recovered }, control) => {
    const judged = { checks: outcomesOf(checks), contracts: outcomesOf(contracts), faithfulSteps, recovered };
    if (checks.output.outcome === "match") return judged;
    const later = judgeSteps(each, audit.plan.repeat).slice(faithfulSteps);
    const matching = later.filter(({ results }) => results[control]?.outcome === "match");
    return { ...judged, laterMatches: matching.map(({ number }) => number) };
  });
  const standInForR = audit.derivations(each.trace.id).findLast(({ control }) => control === "R")?.from;
  return { id: each.trace.id, controls, ...(standInForR !== "N" && { standInForR }) };
}

export function baselineOf(audit: StoredAudit, options: ReportOptions): Baseline {
  const cases: Baseline["cases"] = [];
  const report = buildReport(audit, options, (each) => cases.push(baselineCase(each, audit)));
  cases.sort((left, right) => compareText(left.id, right.id));
  return {
    version: 1,
    provenance: provenanceOf(report),
    unreadable: report.listing.unreadable.length,
    goesOnToR: audit.plan.goesOnToR,
    cases,
  };
}

/** A case a line, so that a change to it reads well in a review. */
export function* baselineReport({ cases, ...head }: Baseline): Generator<string> {
  yield `${toJson({ kind: BASELINE_KIND, ...head }, 2).slice(0, -2)},\n  "cases": [`;
  for (const [index, each] of cases.entries()) yield `${index > 0 ? "," : ""}\n    ${toJson(each)}`;
  yield "\n  ]\n}\n";
}
