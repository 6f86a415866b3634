import type { JudgedCase } from "../../audit/results.js";
import { taskKeyOf } from "../../audit/sample-tasks.js";
import type { Measures } from "../../core/contract/census.js";
import type { CheckName } from "../../core/contract/checks.js";
import { firstWitness, type Judgement } from "../../core/contract/judge.js";
import { type CheckResult, MATCH, type UnknownKind } from "../../core/contract/outcome.js";
import type { Ending } from "../../core/environment/protocol.js";
import type { StoredAttempt } from "../../core/store/stored-audit.js";
import { isJsonObject } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { Action, Trace, Verdict } from "../../core/trace/trace.js";
import { mapValues } from "../../support/map-values.js";
import { type BriefDiff, briefDiff } from "../text/brief-diff.js";
import { type Redactor, redactedReason } from "../text/redactor.js";
import { excerpt } from "../text/word-diff.js";
import { type Difference, inBrief, redactedDifference } from "./witness.js";

export const LONGEST_REASON = 300;

export type Unknown = { outcome: "unknown"; kind: UnknownKind; reason: string };
export type Result = { outcome: "match" } | Difference | Unknown;

export interface ControlSummary
  extends Pick<Judgement, "faithfulSteps" | "completeRepetitions" | "success" | "recovered"> {
  checks: Record<CheckName, Result>;
  contracts: Record<string, Result>;
  /** The attempts that did not reach their end, if there are any. `steps` is how many they ran. */
  censored?: { repetition: number; ending: Ending; steps: number; reason: string }[];
}

/** The little that a report keeps of each case. Apart from its names and paths, its text is redacted. */
export interface CaseSummary
  extends Pick<Trace, "id" | "source" | "family" | "model" | "archive" | "incomplete" | "synthetic"> {
  /** What the runs of one task have in common. */
  task: string;
  steps: number;
  stepsKnown: boolean;
  apps?: number;
  calls: Map<string, number>;
  archivedVerdict?: Omit<Verdict, "tests" | "diagnostics">;
  /** The settings that were assumed for it. */
  assumed: string[];
  /** Hashes stand for its text. */
  hidesText: boolean;
  controls: Record<string, ControlSummary>;
}

function redactedVerdict({ success, passed, failed, total, parts }: Verdict, redactor: Redactor) {
  const redacted = parts && mapValues(parts, (part) => (typeof part === "string" ? redactor.quote(part) : part));
  return { success, passed, failed, total, parts: redacted };
}

function censoredOf(attempts: StoredAttempt[], redactor: Redactor): ControlSummary["censored"] {
  const censored = attempts.flatMap(({ repetition, evidence: { ending, steps, reason = "" } }) => {
    if (ending === "complete") return [];
    return { repetition, ending, steps: steps.length, reason: excerpt(redactor.quote(reason), LONGEST_REASON) };
  });
  return censored.length > 0 ? censored.sort((left, right) => left.repetition - right.repetition) : undefined;
}

/** Gives the first value that it saw in place of each equal one. */
function interner<Value>(keyOf: (value: Value) => string = JSON.stringify): (value: Value) => Value {
  const known = new Map<string, Value>();
  return (value) => {
    const key = keyOf(value);
    if (!known.has(key)) known.set(key, value);
    return known.get(key) ?? value;
  };
}

/** Several checks and controls of a case often have the same two texts, which are then compared once. */
function comparerOfCase({ hidesText }: Redactor): typeof briefDiff {
  const known: { left: string; right: string; brief: BriefDiff }[] = [];
  return (left, right) => {
    // A hash does not look like the text for which it stands.
    if (hidesText) return { left, right };
    const brief = known.find((each) => each.left === left && each.right === right)?.brief ?? briefDiff(left, right);
    known.push({ left, right, brief });
    return brief;
  };
}

/** Summarizes cases. Equal parts are one object, since most of an audit's results are alike. */
export function summarizer(tools: readonly string[]): (judged: JudgedCase, redactor: Redactor) => CaseSummary {
  const shared = interner<Result>();
  const sharedSummary = interner<ControlSummary>();
  const sharedCalls = interner<Map<string, number>>((calls) => [...calls.values()].join());
  const sharedTexts = interner<string[]>();
  const sharedVerdict = interner<CaseSummary["archivedVerdict"]>();

  return ({ trace, controls, attempts }, redactor) => {
    const compare = comparerOfCase(redactor);
    function brief(result: CheckResult, check: CheckName): Result {
      if (result.outcome === "match") return MATCH as Result;
      if (result.outcome === "difference")
        return shared(inBrief(redactedDifference(check, result.witness, trace, redactor), compare));
      return shared({
        outcome: "unknown",
        kind: result.kind,
        reason: excerpt(redactedReason(result, redactor), LONGEST_REASON),
      });
    }

    function summarize(judgement: Judgement, control: string): ControlSummary {
      const checks = mapValues(judgement.checks, brief);
      const contracts = mapValues(judgement.contracts, ({ check = "output", ...result }, name) => {
        if (result.outcome === "match" || Object.hasOwn(judgement.masksFired, name)) return brief(result, check);
        return checks[check];
      });
      const { faithfulSteps, completeRepetitions, success, recovered } = judgement;
      const censored = censoredOf(
        attempts.filter((each) => each.control === control),
        redactor,
      );
      const summary = { checks, contracts, faithfulSteps, completeRepetitions, success, recovered, censored };
      // Two cases rarely have the same difference, so interning such a summary would cost more than it saves.
      return Object.values(checks).some(({ outcome }) => outcome === "difference") ? summary : sharedSummary(summary);
    }

    // A derived control has the very judgement of its original.
    const summaries = new Map<Judgement, ControlSummary>();
    for (const [control, judgement] of Object.entries(controls)) {
      if (!summaries.has(judgement)) summaries.set(judgement, summarize(judgement, control));
    }
    const stepsKnown = trace.stepsUnknown === undefined;
    return {
      id: trace.id,
      source: trace.source,
      family: trace.family,
      model: trace.model,
      archive: trace.archive,
      task: taskKeyOf(trace),
      incomplete: trace.incomplete && excerpt(redactor.label(trace.incomplete), LONGEST_REASON),
      synthetic: trace.synthetic,
      steps: trace.steps.length,
      stepsKnown,
      apps: trace.apps?.length,
      calls: sharedCalls(new Map(stepsKnown ? tools.map((tool) => [tool, countCalls(trace, tool)]) : [])),
      archivedVerdict: trace.archived.verdict && sharedVerdict(redactedVerdict(trace.archived.verdict, redactor)),
      assumed: sharedTexts((trace.assumptions ?? []).map(({ text }) => redactor.label(text))),
      hidesText: redactor.hidesText,
      controls: mapValues(controls, (judgement) => summaries.get(judgement) as ControlSummary),
    };
  };
}

export function firstDifference(
  { checks }: ControlSummary,
  counts: (check: CheckName) => boolean = () => true,
): Difference | undefined {
  return firstWitness((check) => (checks[check].outcome === "difference" && counts(check) ? checks[check] : undefined));
}

/** What the census groups runs by. */
export const measuresOf = ({ steps, stepsKnown, apps, calls }: CaseSummary): Measures => ({
  steps: stepsKnown ? steps : undefined,
  apps,
  calls,
});

/** `login` names `login`, and also `music.login`. */
const isNamed = (name: unknown, tool: string) => typeof name === "string" && `.${name}`.endsWith(`.${tool}`);

function callsIn(action: Action, tool: string): number {
  if (action.kind === "call") return Number(isNamed(action.tool, tool));
  const pieces = action.code.split(tool);
  const isCall = (after: string, index: number) => /^\s*\(/.test(after) && !/[\w$]/.test(pieces[index]?.at(-1) ?? "");
  return pieces.slice(1).filter(isCall).length;
}

function isRequestFor(request: string, tool: string): boolean {
  const value = request.includes(tool) ? tryParseJson(request) : undefined;
  return isJsonObject(value) && [value.api, value.tool, value.name].some((name) => isNamed(name, tool));
}

/** Prefers the archived requests, which show every pass of a loop. Without them, counts the calls in the code. */
export function countCalls(trace: Trace, tool: string): number {
  const requested = (trace.archived.requests ?? []).filter((request) => isRequestFor(request, tool)).length;
  return requested || trace.steps.reduce((count, { action }) => count + callsIn(action, tool), 0);
}
