/** One case, for `show` and for the page. */
import { repetitionsOf } from "../../audit/results.js";
import { CHECK_NAMES, type CheckName, CODING_CHECKS } from "../../core/contract/checks.js";
import { describeRecovered } from "../../core/environment/tape.js";
import type { Plan } from "../../core/store/plan.js";
import { listed, plural } from "../../support/text.js";
import {
  type Block,
  code,
  codeBlock,
  heading,
  list,
  paragraph,
  styled,
  type Text,
  table,
} from "../document/document.js";
import { type CaseSummary, firstDifference, type Result } from "../model/case-summary.js";
import type { CaseInFull } from "../model/report.js";
import { redactedDeviation } from "../model/totals.js";
import { type Difference, placeOf, redactedDifference, witnessSides } from "../model/witness.js";
import { linkTo, outcomeSpan, repeatCase } from "../sections/common.js";
import { causeName } from "../sections/differences.js";
import { rowDiffs } from "./rows.js";
import { type Detail, judgeSteps, stepFolds, timeline } from "./steps.js";
import { writtenFiles } from "./written-files.js";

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
    ...(summary.incomplete ? [`Incomplete trace: ${summary.incomplete}`] : []),
    ...(trace.assumptions ?? []).map(({ text }) => `Assumed: ${redactor.label(text)}`),
    ...Object.entries(summary.controls).flatMap(([control, { recovered }]) =>
      recovered ? `Under ${control}: ${describeRecovered(recovered)}.` : [],
    ),
    ...attempts.flatMap(({ control, repetition, evidence: { ending, reason = "", steps } }) => {
      const when = `${control}#${repetition} ended after ${plural(steps.length, "step")}`;
      return ending === "complete" ? [] : `Attempt ${when}, ${ending}: ${redactor.quote(reason)}`;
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

function lead({ id, controls }: CaseSummary): Block[] {
  for (const [control, summary] of Object.entries(controls)) {
    const difference = firstDifference(summary);
    if (!difference) continue;
    const place = {
      text: placeOf(difference),
      link: difference.check === "output" ? linkTo(id, difference.step) : undefined,
    };
    return [
      paragraph(styled("strong", `Under ${control}, ${difference.check} first differs `), place),
      witnessSides(difference),
    ];
  }
  return [];
}

const remarkOn = (result: Result) =>
  result.outcome === "match" ? "" : result.outcome === "unknown" ? `${result.kind}: ${result.reason}` : placeOf(result);

function checksTable({ controls }: CaseSummary): Block[] {
  const judged = Object.values(controls);
  const isAbsent = (check: CheckName) =>
    judged.every(({ checks: { [check]: result } }) => result.outcome === "unknown" && result.kind === "not archived");
  // The reason why the outputs are not known is always worth a row.
  const absent = CHECK_NAMES.filter((check) => check !== "output" && isAbsent(check));
  const rows = CHECK_NAMES.filter((check) => !absent.includes(check)).map((check): Text[] => {
    const results = judged.map(({ checks }) => checks[check]);
    const remarks = [...new Set(results.map(remarkOn))].filter(Boolean);
    return [check, ...results.map(({ outcome }) => outcomeSpan(outcome)), remarks.join("; ")];
  });
  const admitting = Object.entries(controls).map(([control, { contracts }]) => {
    const names = Object.keys(contracts).filter((name) => contracts[name]?.outcome === "match");
    return `Under ${control}, admitted by ${listed(names) || "no contract"}.`;
  });
  const named = absent.filter((check) => !CODING_CHECKS.includes(check));
  const lacking = named.length > 0 ? [`Unknown because not archived: ${named.join(", ")}.`] : [];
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
  return items.length > 0 ? [heading("Causes", 3), list(items)] : [];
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
      return [heading(`${check} differs under ${listed(under)}${place ? `, ${place}` : ""}`, 3), ...blocks];
    });
  });
}

/** With `only`, that step and nothing else. */
export function caseDocument(each: CaseInFull, plan: Plan, detail: Detail, only?: number): Block[] {
  const { id } = each.trace;
  const steps = judgeSteps(each, plan.repeat);
  if (only !== undefined) return [heading(id), ...stepFolds(each, steps.slice(only - 1, only), detail)];
  return [
    heading(id),
    ...facts(each),
    ...(detail.lead ? lead(each.summary) : []),
    ...checksTable(each.summary),
    ...causes(each),
    ...(steps.length > 0 ? [heading("Steps", 3), timeline(id, steps, Object.keys(each.controls), detail)] : []),
    ...stepFolds(each, steps, detail),
    ...writtenFiles(each, detail),
    ...otherDifferences(each, plan.repeat, detail),
    heading("To repeat it", 3),
    codeBlock(repeatCase(plan, id)),
  ];
}
