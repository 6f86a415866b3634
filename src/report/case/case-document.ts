/** One case, for `show` and for the page. */
import { repetitionsOf } from "../../audit/results.js";
import { CHECK_NAMES, type CheckName, CODING_CHECKS } from "../../core/contract/checks.js";
import { wasNeverKept } from "../../core/contract/observation.js";
import { describeRecovered } from "../../core/environment/tape.js";
import type { Plan } from "../../core/store/plan.js";
import { groupBy } from "../../support/group-by.js";
import { listed, plural } from "../../support/text.js";
import {
  type Block,
  code,
  command,
  heading,
  list,
  paragraph,
  type Span,
  styled,
  type Text,
  table,
} from "../document/document.js";
import { type CaseSummary, type ControlSummary, firstDifference, type Result } from "../model/case-summary.js";
import type { CaseInFull } from "../model/report.js";
import { redactedDeviation } from "../model/totals.js";
import { type Difference, placeOf, redactedDifference, witnessSides } from "../model/witness.js";
import { COMPARED, describeUnknown } from "../model/wording.js";
import { linkTo, outcomeSpan, repeatCase } from "../sections/common.js";
import { causeName } from "../sections/differences.js";
import { rowDiffs } from "./rows.js";
import { type Detail, judgeSteps, stepFolds, timeline } from "./steps.js";
import { writtenFiles } from "./written-files.js";

const STEP_KEY = "Each step's output, by control: = as archived, ≠ different, ? unknown.";

function verdictText(verdict: CaseSummary["archivedVerdict"]): string {
  const { success, passed, total, parts = {} } = verdict ?? {};
  return [
    ...(success === undefined ? [] : [success ? "success" : "failure"]),
    ...(passed === undefined || total === undefined ? [] : [`${passed} of ${plural(total, "test")} passed`]),
    ...Object.entries(parts).map((part) => part.join(" ")),
  ].join(", ");
}

function facts({ trace, summary, redactor, attempts }: CaseInFull): Block[] {
  const verdict = verdictText(summary.archivedVerdict);
  const deviations = new Set(attempts.flatMap(({ evidence }) => evidence.deviations));
  const remarks = [
    ...(summary.incomplete ? [`Incomplete log: ${summary.incomplete}`] : []),
    ...(trace.assumptions ?? []).map(({ text }) => `Assumed: ${redactor.label(text)}`),
    ...Object.entries(summary.controls).flatMap(([control, { recovered }]) =>
      recovered ? `Under ${control}: ${describeRecovered(recovered)}.` : [],
    ),
    ...attempts.flatMap(({ control, repetition, evidence: { ending, reason = "", steps } }) => {
      const when = `${repetition} under ${control} ended after ${plural(steps.length, "step")}`;
      return ending === "complete" ? [] : `Replay ${when} (${ending}): ${redactor.quote(reason)}`;
    }),
    ...[...deviations].map((deviation) => `Deviation: ${redactedDeviation(deviation, redactor)}`),
  ];
  return [
    paragraph(
      `${trace.synthetic ? "A synthetic run" : "A run"} of the family ${trace.family}, with ${plural(summary.steps, "step")}, from `,
      code(trace.source),
      verdict ? `. Archived verdict: ${verdict}.` : ".",
    ),
    ...(remarks.length > 0 ? [list(remarks)] : []),
  ];
}

/** What became of the run under one control, in a sentence without its subject. */
function answerUnder(id: string, summary: ControlSummary): Span[] {
  const difference = firstDifference(summary);
  if (difference) {
    const { check, step } = difference;
    const place = placeOf(difference);
    const what =
      check === "repeatable"
        ? "its replays differ from each other"
        : `it ${check === "patch" ? "" : "first "}differs in its ${COMPARED[check]}`;
    return [
      styled("difference", what),
      ...(place ? [", ", { text: place, link: step ? linkTo(id, step) : undefined }] : []),
    ];
  }
  const { checks } = summary;
  const same = CHECK_NAMES.filter((check) => checks[check].outcome === "match" && !check.startsWith("output-"));
  const archived = same.filter((check) => check !== "repeatable");
  const matching =
    archived.length > 0 ? `it has the archive's ${listed(archived.map((check) => COMPARED[check]))}` : "";
  const open = CHECK_NAMES.flatMap((check) => {
    const result = checks[check];
    if (result.outcome !== "unknown") return [];
    return check === "output" || (result.kind !== "not archived" && check !== "repeatable") ? { check, result } : [];
  })[0];
  if (!open) return [matching];
  const unknown = styled("unknown", `the check of its ${COMPARED[open.check]} is unknown`);
  return [matching && `${matching}, but `, unknown, ` (${describeUnknown(open.result)})`];
}

function answers({ id, controls }: CaseSummary): Block[] {
  const all = Object.entries(controls).map(([control, summary]) => ({ control, answer: answerUnder(id, summary) }));
  return [...groupBy(all, ({ answer }) => JSON.stringify(answer)).values()].map((alike) => {
    const names = listed(alike.map(({ control }) => control));
    return paragraph(`Under ${alike.length > 1 ? "controls" : "control"} ${names}, `, ...alike[0].answer, ".");
  });
}

/** Both sides of the earliest difference under any control. */
function lead({ controls }: CaseSummary): Block[] {
  const stepOf = ({ step }: Difference) => step ?? Number.MAX_SAFE_INTEGER;
  const differences = Object.values(controls).flatMap((summary) => firstDifference(summary) ?? []);
  const [earliest] = differences.sort((left, right) => stepOf(left) - stepOf(right));
  return earliest ? [witnessSides(earliest)] : [];
}

const remarkOn = (result: Result) =>
  result.outcome === "match" ? "" : result.outcome === "unknown" ? describeUnknown(result) : placeOf(result);

function checksTable({ summary: { controls }, controls: unredacted }: CaseInFull): Block[] {
  const judged = Object.values(controls);
  const isAbsent = (check: CheckName) => Object.values(unredacted).every(({ checks }) => wasNeverKept(checks[check]));
  // The reason why the outputs are not known is always worth a row.
  const absent = CHECK_NAMES.filter((check) => check !== "output" && isAbsent(check));
  const rows = CHECK_NAMES.filter((check) => !absent.includes(check)).map((check): Text[] => {
    const results = judged.map(({ checks }) => checks[check]);
    const remarks = [...new Set(results.map(remarkOn))].filter(Boolean);
    const name = check === "delta" ? `${check} (${COMPARED[check]})` : check;
    return [name, ...results.map(({ outcome }) => outcomeSpan(outcome)), remarks.join("; ")];
  });
  const matched = (control: string) =>
    Object.entries(controls[control]?.contracts ?? {}).flatMap(([name, { outcome }]) =>
      outcome === "match" ? name : [],
    );
  const admitting = [...groupBy(Object.keys(controls), (control) => listed(matched(control)))].map(
    ([names, alike]) => `Contracts that it matches under ${listed(alike)}: ${names || "none"}.`,
  );
  const named = absent.filter((check) => !CODING_CHECKS.includes(check) && !check.startsWith("output-"));
  const lacking =
    named.length > 0
      ? [
          `The archive holds no ${listed(
            named.map((check) => COMPARED[check]),
            "or",
          )} to compare.`,
        ]
      : [];
  return [
    table(["check", ...Object.keys(controls), "where or why"], rows),
    list([...lacking, ...admitting].map((text) => styled("dim", text))),
  ];
}

function causes({ explanations }: CaseInFull): Block[] {
  const items = explanations.flatMap(({ control, causes }) =>
    causes.map((cause): Text => {
      const site = `${cause.check}${cause.step === undefined ? "" : ` at step ${cause.step}`}`;
      return [...causeName(cause), `: ${site}, under ${control}. ${cause.detail} `, styled("dim", cause.remedy)];
    }),
  );
  return items.length > 0 ? [heading("Causes"), list(items)] : [];
}

/** The differences that no step's output shows. One that several controls share is given once. */
function otherDifferences(each: CaseInFull, repeat: number, detail: Detail): Block[] {
  const { trace, attempts, controls, redactor } = each;
  function evidenceFor(difference: Difference, control: string): Block[] {
    const state = difference.check === "state" && trace.archived.states?.find(({ after }) => after === difference.step);
    const tries = repetitionsOf(attempts, control, repeat)[(difference.repetition ?? 1) - 1] ?? [];
    const rows = state ? tries.map((evidence) => rowDiffs(state, evidence, redactor, detail)) : [];
    return rows.find((blocks) => blocks.length > 0) ?? [witnessSides(difference, detail.differing)];
  }
  return CHECK_NAMES.filter((check) => !check.startsWith("output")).flatMap((check) => {
    const groups = new Map<string, { place: string; blocks: Block[]; under: string[] }>();
    for (const [control, { checks }] of Object.entries(controls)) {
      const result = checks[check];
      if (result.outcome !== "difference") continue;
      const difference = redactedDifference(check, result.witness, trace, redactor);
      const found = { place: placeOf(difference), blocks: evidenceFor(difference, control) };
      const key = JSON.stringify(found);
      groups.set(key, { ...found, under: [...(groups.get(key)?.under ?? []), control] });
    }
    return [...groups.values()].flatMap(({ place, blocks, under }) => {
      return [heading(`The check ${check} differs under ${listed(under)}${place ? `, ${place}` : ""}`), ...blocks];
    });
  });
}

/** With `only`, that step and nothing else. */
export function caseDocument(each: CaseInFull, plan: Plan, detail: Detail, only?: number): Block[] {
  const { id } = each.trace;
  const steps = judgeSteps(each, plan.repeat);
  if (only !== undefined) return [heading(id, 1), ...stepFolds(each, steps.slice(only - 1, only), detail)];
  return [
    heading(id, 1),
    ...answers(each.summary),
    ...(detail.lead ? lead(each.summary) : []),
    ...facts(each),
    ...checksTable(each),
    ...causes(each),
    ...(steps.length > 0
      ? [heading("Steps"), paragraph(styled("dim", STEP_KEY)), timeline(id, steps, Object.keys(each.controls), detail)]
      : []),
    ...stepFolds(each, steps, detail),
    ...writtenFiles(each, detail),
    ...otherDifferences(each, plan.repeat, detail),
    heading("Next"),
    command("Replay only this run", repeatCase(plan, id)),
  ];
}
