import { repetitionsOf } from "../../audit/results.js";
import { judgeOutputs } from "../../core/contract/judge.js";
import { all, type CheckResult } from "../../core/contract/outcome.js";
import type { StoredAttempt } from "../../core/store/stored-audit.js";
import { normalizeOutput } from "../../core/trace/output.js";
import type { Step } from "../../core/trace/trace.js";
import { mapValues } from "../../support/map-values.js";
import { plural } from "../../support/text.js";
import { type Block, code, codeBlock, paragraph, type Span, styled } from "../document/document.js";
import type { CaseInFull } from "../model/report.js";
import { sidesOf } from "../model/witness.js";
import { describeUnknown } from "../model/wording.js";
import { leftOut, linkTo, SIGNS } from "../sections/common.js";
import { redactedReason } from "../text/redactor.js";
import { excerpt, shortened } from "../text/word-diff.js";

const SUMMARY_LENGTH = 90;
const MOST_READS = 5;

/** How much of a case to show. */
export interface Detail {
  /** Characters of each text of a step that matches. With 0, only the step's line. */
  matching: number;
  /** Characters around a difference. */
  differing: number;
  /** Steps, and rows of a table. Steps that differ go first. */
  most: number;
  /** Says how to see what was left out. */
  rest: string;
  /** Show the first difference at the top. A page is read from there; a terminal shows the end. */
  lead?: boolean;
}

export interface JudgedStep extends Step {
  number: number;
  /** By control. */
  results: Record<string, CheckResult>;
}

export function judgeSteps({ trace, attempts, controls }: CaseInFull, repeat: number): JudgedStep[] {
  const byControl = mapValues(controls, (_, control) => judgeOutputs(trace, repetitionsOf(attempts, control, repeat)));
  return trace.steps.map((step, index) => ({
    ...step,
    number: index + 1,
    results: mapValues(byControl, (results) => results[index] as CheckResult),
  }));
}

const outcomeOf = ({ results }: JudgedStep) => all(Object.values(results)).outcome;

/** A line for each control, with a mark for each step. */
export function timeline(id: string, steps: JudgedStep[], controls: string[], { most }: Detail): Block {
  const marks = (control: string) =>
    steps.slice(0, most).flatMap(({ number, results }): Span[] => {
      const outcome = results[control]?.outcome ?? "unknown";
      return [{ text: `${number}${SIGNS[outcome]}`, style: outcome, link: linkTo(id, number) }, " "];
    });
  const more = steps.length > most ? [styled("gap", `‹${steps.length - most} more›`)] : [];
  return { kind: "timeline", rows: controls.map((label) => ({ label, text: [...marks(label), ...more] })) };
}

/** Each distinct output of a step, and the attempts that gave it, such as `N` or `N#2`. */
function replays({ attempts: made, controls }: CaseInFull, index: number): { output: string; by: string }[] {
  const place = ({ control }: StoredAttempt) => Object.keys(controls).indexOf(control);
  const attempts = made.toSorted((left, right) => place(left) - place(right) || left.repetition - right.repetition);
  const groups = new Map<string, StoredAttempt[]>();
  for (const attempt of attempts) {
    const step = attempt.evidence.steps[index];
    const output = step && normalizeOutput(step.output);
    if (typeof output === "string") groups.set(output, [...(groups.get(output) ?? []), attempt]);
  }
  return [...groups].map(([output, group]) => {
    const isWhole = (control: string) => attempts.every((each) => each.control !== control || group.includes(each));
    const names = group.map(({ control, repetition }) => (isWhole(control) ? control : `${control}#${repetition}`));
    return { output, by: [...new Set(names)].join(", ") };
  });
}

/** Where a step drew a number or read the clock, which is where to look first if it differs. */
function reads(attempts: StoredAttempt[], index: number): Block[] {
  const seen = attempts.flatMap(({ evidence }) => evidence.steps[index]?.reads ?? []);
  const places = [...new Set(seen.map(({ api, where }) => `${api} at ${where.split("/").slice(-2).join("/")}`))];
  const more = places.length > MOST_READS ? ` and ${places.length - MOST_READS} more` : "";
  return places.length > 0 ? [paragraph(styled("dim", `Used ${places.slice(0, MOST_READS).join(", ")}${more}`))] : [];
}

/** The exceptions behind a step's output, which a framework may have replaced with a fixed sentence. */
function exceptions({ attempts, redactor }: CaseInFull, index: number, limit: number): Block[] {
  const raised = new Set(attempts.flatMap(({ evidence }) => evidence.steps[index]?.exception ?? []));
  return [...raised].map((text) => ({
    kind: "sides",
    sides: [{ label: "the tool raised", text: shortened(redactor.text(text), limit) }],
  }));
}

function outputs(each: CaseInFull, step: JudgedStep, limit: number): Block[] {
  const { redactor } = each;
  const archived = "text" in step.output ? normalizeOutput(step.output.text) : undefined;
  const others = replays(each, step.number - 1).filter(({ output }) => output !== archived);
  const alone = (label: string, text: string): Block => {
    const shown = text === "" ? styled("dim", "(empty)") : shortened(redactor.text(text), limit);
    return { kind: "sides", sides: [{ label, text: shown }] };
  };
  if (archived === undefined) return others.map(({ output, by }) => alone(`replay ${by}`, output));
  if (others.length === 0) return [alone(outcomeOf(step) === "match" ? "archive and replay" : "archive", archived)];
  // Where no two repetitions agree, the first shows the whole text, and the others only their differences.
  return others.map(({ output, by }, index) => {
    return sidesOf(
      ["archive", `replay ${by}`],
      redactor.text(archived),
      redactor.text(output),
      index > 0 ? limit / 10 : limit,
    );
  });
}

function stepFold(each: CaseInFull, step: JudgedStep, detail: Detail): Block {
  const { redactor } = each;
  const { action, number, results } = step;
  const outcome = outcomeOf(step);
  const limit = outcome === "difference" ? detail.differing : detail.matching;
  const did =
    action.kind === "call"
      ? `${redactor.label(action.tool)}(${redactor.text(action.arguments)})`
      : redactor.text(action.code, { code: true }).trim();
  const line = excerpt(did.replace(/\s+/g, " "), SUMMARY_LENGTH);
  const marks = Object.entries(results).flatMap(([control, { outcome }]) => [
    styled(outcome, control + SIGNS[outcome]),
    " ",
  ]);
  const reasons = Object.values(results).flatMap((result) => {
    return result.outcome === "unknown"
      ? `Unknown: ${describeUnknown({ ...result, reason: redactedReason(result, redactor) })}`
      : [];
  });
  const blocks = () => [
    ...(line === did ? [] : [codeBlock(shortened(did, limit))]),
    ...outputs(each, step, limit),
    ...(outcome === "difference" ? reads(each.attempts, number - 1) : []),
  ];
  return {
    kind: "fold",
    id: `step-${number}`,
    open: outcome === "difference",
    summary: [styled("strong", `Step ${number}`), " ", ...marks, code(line)],
    blocks: [
      ...(limit > 0 ? blocks() : []),
      ...exceptions(each, number - 1, detail.differing),
      ...[...new Set(reasons)].map((text) => paragraph(styled("unknown", text))),
    ],
  };
}

export function stepFolds(each: CaseInFull, steps: JudgedStep[], detail: Detail): Block[] {
  const differs = (step: JudgedStep) => Number(outcomeOf(step) === "difference");
  const shown = steps.toSorted((left, right) => differs(right) - differs(left)).slice(0, detail.most);
  return [
    ...shown.sort((left, right) => left.number - right.number).map((step) => stepFold(each, step, detail)),
    ...leftOut(steps.length, shown.length, `of its ${plural(steps.length, "step")} ${detail.rest}`),
  ];
}
