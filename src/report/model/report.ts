import { relative, resolve } from "node:path";
import type { Explanation } from "../../analyses/explain/findings.js";
import type { ProbeResult } from "../../analyses/probe/result.js";
import { type JudgedCase, judgeAudit } from "../../audit/results.js";
import { type Census, census } from "../../core/contract/census.js";
import { own } from "../../core/contract/compare.js";
import type { Contract } from "../../core/contract/judge.js";
import { Ladder, type Rung } from "../../core/contract/ladder.js";
import type { Runtime } from "../../core/environment/spec.js";
import type { Plan } from "../../core/store/plan.js";
import type { Input, Listing, StoredAudit } from "../../core/store/stored-audit.js";
import { mapValues } from "../../support/map-values.js";
import { isInside } from "../../support/paths.js";
import { type Disclosure, Veil } from "../text/veil.js";
import { AttemptTotals } from "./attempts.js";
import { type CaseSummary, summarizer } from "./case-summary.js";
import { veilFor } from "./case-veil.js";
import { veiledExplanations, veiledProbes } from "./findings.js";
import { type Support, supportOf } from "./support.js";
import { type Tallied, Tally } from "./tally.js";

/** The paper's stratum, shown unasked wherever a run calls it. */
const USUAL_TOOL = "login";

export interface ReportOptions extends Disclosure {
  /** The ladder: the shipped contracts, strictest first, and then the user's. */
  contracts: Contract[];
  /** The names of those that the user asked for. */
  chosen?: string[];
  /** Tools whose calls make strata. */
  tools?: string[];
}

/** Everything that any format says. Its text is already masked or redacted. */
export interface Report extends Support {
  plan: Plan;
  /** The audit's folder, from the plan's `cwd`. */
  folder: string;
  disclosure: Disclosure;
  controls: string[];
  contracts: Contract[];
  chosen: string[];
  cases: CaseSummary[];
  ladder: Rung[];
  census: Census;
  /** With how often each fired, over all cases and controls. */
  masks: { contract: string; name: string; pattern?: string; path?: string; fired: number }[];
  assumptions: Tallied[];
  attempts: AttemptTotals;
  listing: Listing;
  inputs: Input[];
  runtimes: Runtime[];
  explanations: Explanation[];
  probes: ProbeResult[];
}

/** All of one case, for as long as it is in memory. */
export interface CaseInFull extends JudgedCase {
  summary: CaseSummary;
  explanations: Explanation[];
  veil: Veil;
}

export function caseReader(audit: StoredAudit, options: ReportOptions): (judged: JudgedCase) => CaseInFull {
  const summarize = summarizer(options.tools ?? [USUAL_TOOL]);
  return (judged) => {
    const veil = veilFor(judged, options);
    const summary = summarize(judged, veil);
    return { ...judged, veil, summary, explanations: veiledExplanations(audit, judged.trace.id, veil) };
  };
}

function veiledListing(listing: Listing, veil: Veil): Listing {
  const veiled = <Note extends { message: string }>(note: Note) => ({ ...note, message: veil.label(note.message) });
  const { unreadable, warnings, hints } = listing;
  return { ...listing, unreadable: unreadable.map(veiled), warnings: warnings.map(veiled), hints: hints.map(veiled) };
}

/** The plan, with secrets in its command masked. It is the user's text and not the archive's, so the rest stays. */
export function veiledPlan({ plan }: StoredAudit, { showSecrets }: Disclosure): Plan {
  const veil = new Veil({ showSecrets });
  return { ...plan, command: plan.command.map((word) => veil.text(word)) };
}

export function folderOf({ plan, folder }: StoredAudit): string {
  const path = resolve(folder);
  return isInside(path, plan.cwd) ? relative(plan.cwd, path) || "." : path;
}

/** Judges stored evidence in one pass, holding one case at a time. */
export function buildReport(audit: StoredAudit, options: ReportOptions, onCase?: (each: CaseInFull) => void): Report {
  const { contracts, chosen = [], redact, showSecrets, showRestricted } = options;
  const disclosure = { redact, showSecrets, showRestricted };
  const controls = audit.plan.controls.map(({ name }) => name);
  const ladder = new Ladder(
    contracts.map(({ name }) => name),
    controls,
  );
  const masks = contracts.flatMap(({ name, masks = [] }) =>
    masks.map((mask) => ({ contract: name, ...mask, fired: 0 })),
  );
  const attempts = new AttemptTotals(audit.plan);
  const assumptions = new Tally();
  const cases: CaseSummary[] = [];
  const explanations: Explanation[] = [];

  const read = caseReader(audit, options);
  for (const judged of judgeAudit(audit, contracts)) {
    const each = read(judged);
    cases.push(each.summary);
    explanations.push(...each.explanations);
    ladder.add(each.controls);
    attempts.add(each, each.veil);
    for (const { text } of each.trace.assumptions ?? []) assumptions.add(each.veil.label(text), each.trace.id);
    for (const { masksFired } of Object.values(each.controls)) {
      for (const mask of masks) mask.fired += own(masksFired[mask.contract] ?? {}, mask.name) ?? 0;
    }
    onCase?.(each);
  }

  const support = supportOf(cases, contracts, chosen);
  const tools = options.tools ?? (cases.some(({ calls }) => calls.get(USUAL_TOOL)) ? [USUAL_TOOL] : []);
  const population = cases.map(({ family, steps, stepsKnown, apps, calls, controls }) => {
    const outcomes = mapValues(controls, (each) => each.contracts[support.headline.name]?.outcome ?? "unknown");
    return { family, outcomes, steps: stepsKnown ? steps : undefined, apps, calls };
  });
  return {
    ...support,
    plan: veiledPlan(audit, disclosure),
    folder: folderOf(audit),
    disclosure,
    controls,
    contracts,
    chosen,
    cases,
    ladder: ladder.rungs,
    census: census(population, controls, tools),
    masks,
    assumptions: assumptions.list(),
    attempts,
    listing: veiledListing(audit.listing, new Veil(disclosure)),
    inputs: audit.inputs(),
    runtimes: audit.runtimes(),
    explanations,
    probes: veiledProbes(audit, disclosure),
  };
}
