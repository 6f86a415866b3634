/** What a reader must know before trusting the counts. */

import type { CheckName } from "../../core/contract/checks.js";
import { listed, plural } from "../../support/text.js";
import { type Block, code, heading, type Span, styled, type Text, table } from "../document/document.js";
import type { CaseSummary, Unknown } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { ENDINGS, type Tallied, Tally } from "../model/totals.js";
import { caseSpan, leftOut } from "./common.js";
import { checksOf } from "./ladder.js";

/** A portable report leaves out that this machine has no sandbox, but keeps that the user turned it off. */
const LACKS_SANDBOX = /^no sandbox: (?!--no-sandbox)/;

const runs = (count: number) => plural(count, "run");
const labelled = (label: string, ...text: Span[]): Text => [styled("strong", `${label}:`), " ", ...text];

function tallied(cases: CaseSummary[], textOf: (each: CaseSummary) => string | undefined): Tallied[] {
  const tally = new Tally();
  for (const each of cases) {
    const text = textOf(each);
    if (text !== undefined) tally.add(text, each.id);
  }
  return tally.list();
}

function noCalls({ cases, controls, headline }: Report): Text[] {
  const idle = cases.filter(({ steps, stepsKnown }) => steps === 0 && stepsKnown);
  const admitted = controls.map((control) => {
    const count = idle.filter((each) => each.controls[control]?.contracts[headline.name]?.outcome === "match").length;
    return `${count} under ${control}`;
  });
  if (idle.length === 0) return [];
  return [`${runs(idle.length)} made no call, so had no output to differ. The matches include ${listed(admitted)}.`];
}

function onlyWhenSeeded({ cases }: Report): Text[] {
  const count = cases.filter(({ controls: { N, U } }) => {
    return N?.checks.repeatable.outcome === "match" && U?.checks.repeatable.outcome === "difference";
  }).length;
  const why = "the environment repeats only because samerun seeds it";
  return count > 0 ? [`${plural(count, "run is", "runs are")} repeatable under N but not under U: ${why}.`] : [];
}

function hiddenState({ cases, controls }: Report): Text[] {
  const found = controls.map((control) =>
    cases.filter((each) => {
      const { output, repeatable } = each.controls[control]?.checks ?? {};
      return output?.outcome === "match" && repeatable?.outcome === "difference";
    }),
  );
  const [example] = found.flat();
  if (!example) return [];
  const counts = listed(
    controls.flatMap((name, at) => (found[at]?.length ? `${runs(found[at].length)} under ${name}` : [])),
  );
  const what = "every output matches, yet the repetitions end in different states or verdicts";
  return [[`In ${counts}, ${what}, as in `, caseSpan(example.id), "."]];
}

function unfinished({ attempts }: Report): Text[] {
  if (attempts.missing === 0) return [];
  const what = `${plural(attempts.missing, "attempt was", "attempts were")} never made, so what they would show is unknown`;
  return [labelled("Unfinished", `${what}. Go on with `, code("--resume"), ".")];
}

function synthetic({ cases }: Report): Text[] {
  const count = cases.filter((each) => each.synthetic).length;
  const which = count === cases.length ? "These runs are" : plural(count, "run is", "runs are");
  return count > 0 ? [`${which} synthetic: made by a script, not by a model.`] : [];
}

function withheld({ cases, disclosure }: Report): Text[] {
  if (disclosure.redact) return ["Redacted: hashes and counts stand for all archived text."];
  const count = cases.filter(({ hidesText }) => hidesText).length;
  if (count === 0) return [];
  return [
    [
      `The text of ${runs(count)} may not be published, so hashes stand for it; `,
      code("--show-restricted"),
      " shows it.",
    ],
  ];
}

/** `most` is for each kind of note, and `rest` says where the others are. */
export function notes(report: Report, most: number, rest: string, { portable = false } = {}): Text[] {
  const { listing, attempts, assumptions, masks, cases } = report;
  function some<Item>(label: string, items: Item[], textOf: (item: Item) => Span[]): Text[] {
    // "1 more" would take a line too, so a single extra item is shown.
    const shown = items.length > most + 1 ? items.slice(0, most) : items;
    const more = shown.length < items.length ? [labelled(label, `${items.length - most} more ${rest}.`)] : [];
    return [...shown.map((item) => labelled(label, ...textOf(item))), ...more];
  }
  const inFile = ({ source, message }: { source: string; message: string }) => [code(source), `: ${message}`];
  const withExample = ({ text, count, example }: Tallied) => [
    `${text} (${count > 1 ? `${runs(count)}, such as ` : ""}`,
    caseSpan(example),
    ")",
  ];
  const byAttempt = ({ text, count }: Tallied) => [`${text} (${plural(count, "attempt")})`];
  const deviations = attempts.deviations.list().filter(({ text }) => !portable || !LACKS_SANDBOX.test(text));
  const noDraws = "Nothing drew from the global generators in any attempt, and only those are seeded by N and C.";
  return [
    ...unfinished(report),
    ...some("Unreadable", listing.unreadable, inFile),
    ...some("Warning", listing.warnings, inFile),
    ...some(
      "Incomplete trace",
      tallied(cases, ({ incomplete }) => incomplete),
      withExample,
    ),
    ...some("Censored", attempts.censored.list(), byAttempt),
    ...some("Deviation", deviations, byAttempt),
    ...some("Assumed", assumptions, ({ text, count }) => [`${text} (${runs(count)})`]),
    ...some("Hint", listing.hints, ({ message, cases: count }) => [`${message} (${runs(count)})`]),
    ...masks.map(({ contract, name, pattern, path, fired }) =>
      labelled("Mask", `${name} of ${contract}, `, code(pattern ?? path ?? ""), `, fired ${plural(fired, "time")}`),
    ),
    ...noCalls(report),
    ...hiddenState(report),
    ...onlyWhenSeeded(report),
    ...(attempts.drewFromGenerators === false ? [noDraws] : []),
    ...synthetic(report),
    ...withheld(report),
  ];
}

interface Reason {
  runs: number;
  checks: Set<CheckName>;
  example: string;
  lastCase?: string;
}

export function unknownsSection(report: Report, most: number): Block[] {
  const named = checksOf(report);
  // The summaries intern equal results, so a result itself can be the key.
  const reasons = new Map<Unknown, Reason>();
  for (const { id, controls } of report.cases) {
    for (const { checks } of Object.values(controls)) {
      for (const check of named) {
        const result = checks[check];
        if (result.outcome !== "unknown") continue;
        const reason = reasons.get(result) ?? { runs: 0, checks: new Set(), example: id };
        reasons.set(result, reason);
        reason.checks.add(check);
        if (reason.lastCase !== id) reason.runs++;
        reason.lastCase = id;
      }
    }
  }
  if (reasons.size === 0) return [];
  const rows = [...reasons]
    .sort(([, left], [, right]) => right.runs - left.runs)
    .slice(0, most)
    .map(([{ kind, reason }, { runs, checks, example }]) => {
      return [String(runs), `${kind}: ${reason}`, [...checks].join(", "), caseSpan(example)];
    });
  return [
    heading("Unknowns"),
    table(["runs", "reason", "checks", "for example"], rows, "rl"),
    ...leftOut(reasons.size, most, "reasons are in the CSV report"),
  ];
}

export function attemptsSection({ attempts }: Report, most: number): Block[] {
  const endings = [...attempts.endings].map(([control, counts]) => [
    control,
    ...ENDINGS.map((end) => `${counts[end]}`),
  ]);
  const censored = attempts.censored.list();
  const rows = censored.slice(0, most).map(({ text, count, example }) => [String(count), text, caseSpan(example)]);
  return [
    heading("Attempts"),
    { ...table(["control", ...ENDINGS], endings, "lr"), caption: "Attempts by how they ended" },
    ...(rows.length > 0 ? [table(["attempts", "censored by", "for example"], rows, "rl")] : []),
    ...leftOut(censored.length, most, "reasons are in the CSV report"),
  ];
}
