import { relative, resolve } from "node:path";
import type { Explanation } from "../../analyses/explain/findings.js";
import type { ProbeResult } from "../../analyses/probe/result.js";
import { type JudgedCase, judgeAudit } from "../../audit/results.js";
import { type Census, census, Ladder, type Rung } from "../../core/contract/census.js";
import { CHECK_NAMES, type CheckName } from "../../core/contract/checks.js";
import { own } from "../../core/contract/compare.js";
import type { Contract } from "../../core/contract/judge.js";
import type { Runtime } from "../../core/environment/spec.js";
import type { Plan } from "../../core/store/plan.js";
import type { Input, Listing, StoredAudit } from "../../core/store/stored-audit.js";
import { mapValues } from "../../support/map-values.js";
import { isInside } from "../../support/paths.js";
import { type Disclosure, Redactor, redactorFor } from "../text/redactor.js";
import { type CaseSummary, measuresOf, summarizer } from "./case-summary.js";
import { redactedExplanations, redactedProbes } from "./findings.js";
import { type Leaderboard, leaderboardOf } from "./scores.js";
import { AttemptTotals, type Tallied, Tally } from "./totals.js";

/** Without `--tool`, the census groups runs by their calls of this tool, if any run calls it. */
const DEFAULT_TOOL = "login";

export interface ReportOptions extends Disclosure {
  /** The ladder: the shipped contracts, strictest first, and then the user's. */
  contracts: Contract[];
  /** The names of those that the user asked for. */
  chosen?: string[];
  /** The census groups runs by how often they call each of these tools. */
  tools?: string[];
}

/** Everything that any format says. Its text is already masked or redacted. */
export interface Report extends SupportedRungs {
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
  leaderboard: Leaderboard;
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

/** One case with all its evidence. Only one is in memory at a time; the report keeps its summary. */
export interface CaseInFull extends JudgedCase {
  summary: CaseSummary;
  explanations: Explanation[];
  redactor: Redactor;
}

export function caseReader(audit: StoredAudit, options: ReportOptions): (judged: JudgedCase) => CaseInFull {
  const summarize = summarizer(options.tools ?? [DEFAULT_TOOL]);
  return (judged) => {
    const redactor = redactorFor(judged, options);
    const summary = summarize(judged, redactor);
    return { ...judged, redactor, summary, explanations: redactedExplanations(audit, judged.trace.id, redactor) };
  };
}

function redactedListing(listing: Listing, redactor: Redactor): Listing {
  const redacted = <Note extends { message: string }>(note: Note) => ({
    ...note,
    message: redactor.label(note.message),
  });
  const { unreadable, warnings, hints } = listing;
  return {
    ...listing,
    unreadable: unreadable.map(redacted),
    warnings: warnings.map(redacted),
    hints: hints.map(redacted),
  };
}

/** The plan, with secrets in its command masked. The user typed that text, so `redact` does not hide it. */
export function redactedPlan({ plan }: StoredAudit, { showSecrets }: Disclosure): Plan {
  const redactor = new Redactor({ showSecrets });
  return { ...plan, command: plan.command.map((word) => redactor.text(word)) };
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
    attempts.add(each, each.redactor);
    for (const text of each.summary.assumed) assumptions.add(text, each.trace.id);
    for (const { masksFired } of Object.values(each.controls)) {
      for (const mask of masks) mask.fired += own(masksFired[mask.contract] ?? {}, mask.name) ?? 0;
    }
    onCase?.(each);
  }

  const support = supportedRungs(cases, contracts, chosen);
  const tools = options.tools ?? (cases.some(({ calls }) => calls.get(DEFAULT_TOOL)) ? [DEFAULT_TOOL] : []);
  const population = cases.map((each) => {
    const outcomes = mapValues(
      each.controls,
      ({ contracts }) => contracts[support.headline.name]?.outcome ?? "unknown",
    );
    return { family: each.family, outcomes, ...measuresOf(each) };
  });
  return {
    ...support,
    plan: redactedPlan(audit, disclosure),
    folder: folderOf(audit),
    disclosure,
    controls,
    contracts,
    chosen,
    cases,
    ladder: ladder.rungs,
    census: census(population, controls, tools),
    leaderboard: leaderboardOf(cases, controls),
    masks,
    assumptions: assumptions.list(),
    attempts,
    listing: redactedListing(audit.listing, new Redactor(disclosure)),
    inputs: audit.inputs(),
    runtimes: audit.runtimes(),
    explanations,
    probes: redactedProbes(audit, disclosure),
  };
}

/** Which rungs of the ladder an archive can support. */
interface SupportedRungs {
  /** The contracts to show people, strictest first. */
  shown: Contract[];
  /** The contract that the opening sentence and the census count by. */
  headline: Contract;
  /** The checks that no case could decide. */
  undecided: CheckName[];
}

/** `chosen` names the contracts that the user asked for: they always show, and the first is the headline. */
function supportedRungs(
  cases: readonly CaseSummary[],
  contracts: Contract[],
  chosen: readonly string[],
): SupportedRungs {
  const decides = (check: CheckName) => (each: CaseSummary) =>
    Object.values(each.controls).some(({ checks }) => checks[check].outcome !== "unknown");
  const decided = new Map(CHECK_NAMES.map((check) => [check, cases.filter(decides(check)).length]));
  const decidable = ({ checks }: Contract) => Math.min(...checks.map((check) => decided.get(check) ?? 0));
  const supported = contracts.filter((contract) => decidable(contract) > 0);
  // A strict contract that only a few traces have the data for would make the headline "mostly unknown".
  const widest = Math.max(...supported.map(decidable));
  const headline =
    contracts.find(({ name }) => name === chosen[0]) ??
    // Hardly any coding run repeats every output, so its patch leads.
    supported.find((contract) => contract.name === "patch" && decidable(contract) >= widest / 2) ??
    supported.find((contract) => decidable(contract) >= widest / 2) ??
    contracts.find(({ name }) => name === "output");
  if (!headline) throw new Error("a report needs the shipped contracts");
  return {
    shown: contracts.filter((each) => supported.includes(each) || chosen.includes(each.name) || each === headline),
    headline,
    undecided: CHECK_NAMES.filter((check) => decided.get(check) === 0),
  };
}
