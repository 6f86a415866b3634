import type { JudgedCase } from "../../audit/results.js";
import type { CheckName } from "../../core/contract/checks/index.js";
import type { Judgement } from "../../core/contract/judge.js";
import { type CheckResult, MATCH, type UnknownKind } from "../../core/contract/outcome.js";
import type { Trace, Verdict } from "../../core/trace/trace.js";
import { mapValues } from "../../support/map-values.js";
import type { Veil } from "../text/veil.js";
import { excerpt } from "../text/word-diff.js";
import { veiledReason } from "./case-veil.js";
import { countCalls } from "./tool-calls.js";
import { type Difference, inBrief, veiledDifference } from "./witness.js";

export const LONGEST_REASON = 300;

export type Unknown = { outcome: "unknown"; kind: UnknownKind; reason: string };
export type Result = { outcome: "match" } | Difference | Unknown;

export interface ControlSummary extends Pick<Judgement, "faithfulSteps" | "completeRepetitions"> {
  checks: Record<CheckName, Result>;
  contracts: Record<string, Result>;
}

/** The little that a report keeps of each case. Apart from its id, source and family, its text is veiled. */
export interface CaseSummary extends Pick<Trace, "id" | "source" | "family" | "incomplete" | "synthetic"> {
  steps: number;
  stepsKnown: boolean;
  apps?: number;
  calls: Map<string, number>;
  archivedVerdict?: Omit<Verdict, "tests" | "diagnostics">;
  /** Its text was withheld. */
  opaque: boolean;
  controls: Record<string, ControlSummary>;
}

export function veiledVerdict({ success, passed, failed, total, parts }: Verdict, veil: Veil) {
  const veiled = parts && mapValues(parts, (part) => (typeof part === "string" ? veil.quote(part) : part));
  return { success, passed, failed, total, parts: veiled };
}

/** Gives the first value that it saw in place of each equal one. */
function sharing<Value>(keyOf: (value: Value) => string = JSON.stringify): (value: Value) => Value {
  const known = new Map<string, Value>();
  return (value) => {
    const key = keyOf(value);
    if (!known.has(key)) known.set(key, value);
    return known.get(key) ?? value;
  };
}

/** Summarizes cases. Equal parts are one object, since most of an audit's results are alike. */
export function summarizer(tools: readonly string[]): (judged: JudgedCase, veil: Veil) => CaseSummary {
  const shared = sharing<Result>();
  const sharedSummary = sharing<ControlSummary>();
  const sharedCalls = sharing<Map<string, number>>((calls) => [...calls.values()].join());
  const sharedVerdict = sharing<CaseSummary["archivedVerdict"]>();

  return ({ trace, controls }, veil) => {
    function brief(result: CheckResult, check: CheckName): Result {
      if (result.outcome === "match") return MATCH as Result;
      if (result.outcome === "difference") return shared(inBrief(veiledDifference(check, result.witness, trace, veil)));
      return shared({
        outcome: "unknown",
        kind: result.kind,
        reason: excerpt(veiledReason(result, veil), LONGEST_REASON),
      });
    }

    function summarize(judgement: Judgement): ControlSummary {
      const checks = mapValues(judgement.checks, brief);
      const contracts = mapValues(judgement.contracts, ({ check = "output", ...result }, name) => {
        if (result.outcome === "match" || Object.hasOwn(judgement.masksFired, name)) return brief(result, check);
        return checks[check];
      });
      const { faithfulSteps, completeRepetitions } = judgement;
      const summary = { checks, contracts, faithfulSteps, completeRepetitions };
      // A witness is rarely met twice, and would make the key longer than what it saves.
      return Object.values(checks).some(({ outcome }) => outcome === "difference") ? summary : sharedSummary(summary);
    }

    const stepsKnown = trace.stepsUnknown === undefined;
    return {
      id: trace.id,
      source: trace.source,
      family: trace.family,
      incomplete: trace.incomplete && excerpt(veil.label(trace.incomplete), LONGEST_REASON),
      synthetic: trace.synthetic,
      steps: trace.steps.length,
      stepsKnown,
      apps: trace.apps?.length,
      calls: sharedCalls(new Map(stepsKnown ? tools.map((tool) => [tool, countCalls(trace, tool)]) : [])),
      archivedVerdict: trace.archived.verdict && sharedVerdict(veiledVerdict(trace.archived.verdict, veil)),
      opaque: veil.opaque,
      controls: mapValues(controls, summarize),
    };
  };
}

/** Of two differences at one step, the earlier in this list says more. The looser output checks add nothing. */
const TELLING: CheckName[] = ["output", "state", "delta", "decode", "verdict", "tests", "requests", "repeatable"];

/** Where the replay first parted from the archive, or else from itself. */
export function firstDifference({ checks }: ControlSummary): Difference | undefined {
  const differences = TELLING.map((check) => checks[check]).filter((result) => result.outcome === "difference");
  const [first, second] = differences;
  const stateFirst = second?.check === "state" && (second.step ?? 0) < (first?.step ?? 0);
  return stateFirst ? second : first;
}
