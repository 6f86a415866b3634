/** What a reader must know before trusting the counts. */

import type { CheckName } from "../../core/contract/checks.js";
import { listed, plural } from "../../support/text.js";
import { type Block, code, heading, paragraph, type Span, styled, type Text, table } from "../document/document.js";
import type { CaseSummary, Unknown } from "../model/case-summary.js";
import { runsOf } from "../model/overview.js";
import type { Report } from "../model/report.js";
import { ENDINGS, type Tallied, Tally } from "../model/totals.js";
import { describeUnknown } from "../model/wording.js";
import { excerpt } from "../text/word-diff.js";
import { caseSpan, countOf, leftOut, listedBy, runsSpan } from "./common.js";
import { checksOf } from "./ladder.js";

/** A portable report leaves out that this machine has no sandbox, but keeps that the user turned it off. */
const LACKS_SANDBOX = /^no sandbox: (?!--no-sandbox)/;

const MOST_CAVEATS = 2;
const LONGEST_MASK = 60;

const runs = (count: number) => plural(count, "run");
const labelled = (label: string, ...text: Span[]): Text => [styled("strong", `${label}:`), " ", ...text];

const inFile = ({ source, message }: { source: string; message: string }) => [code(source), `: ${message}`];
const byAttempt = ({ text, count }: Tallied) => [`${text} (${plural(count, "attempt")})`];

function tallied(cases: CaseSummary[], textOf: (each: CaseSummary) => string | undefined): Tallied[] {
  const tally = new Tally();
  for (const each of cases) {
    const text = textOf(each);
    if (text !== undefined) tally.add(text, each.id);
  }
  return tally.list();
}

function onlyWhenSeeded(report: Report): Text[] {
  const found = runsOf(report, ({ controls: { N, U } }) => {
    return N?.checks.repeatable.outcome === "match" && U?.checks.repeatable.outcome === "difference";
  });
  const what = "repeatable under N but not under U";
  const why = "the environment repeats only because samerun seeds it";
  const sentence = [
    runsSpan(report, found, `that are ${what}`),
    ` ${found.count === 1 ? "is" : "are"} ${what}: ${why}.`,
  ];
  return found.count > 0 ? [sentence] : [];
}

function hiddenState(report: Report): Text[] {
  const hides = (control: string) => (each: CaseSummary) => {
    const { output, repeatable } = each.controls[control]?.checks ?? {};
    return output?.outcome === "match" && repeatable?.outcome === "difference";
  };
  const has = (each: CaseSummary) => report.controls.some((control) => hides(control)(each));
  const example = report.cases.find(has);
  if (!example) return [];
  const under = listed(
    report.controls.filter((control) => report.cases.some(hides(control))),
    "or",
  );
  const what = "every output matches, yet the repetitions end in different states or verdicts";
  const count = runsSpan(report, runsOf(report, has), `in which ${what}`);
  return [["In ", count, ` under ${under}, ${what}, as in `, caseSpan(example.id), "."]];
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

/** Remarks of one kind, under one label. */
type Remarks = [label: string, items: Span[][]];

/** What the counts cannot be read without. */
function caveatsByKind(report: Report, portable: boolean): Remarks[] {
  const { listing, attempts, assumptions, masks } = report;
  const assumed = ({ text, count }: Tallied) => {
    const has = (each: CaseSummary) => each.assumed.includes(text);
    return [`${text} (`, runsSpan(report, { count, has }, `with this assumed: ${text}`), ")"];
  };
  const deviations = attempts.deviations.list().filter(({ text }) => !portable || !LACKS_SANDBOX.test(text));
  return [
    ["Unreadable, so not counted", listing.unreadable.map(inFile)],
    ["Assumed", assumptions.map(assumed)],
    ["Deviation", deviations.map(byAttempt)],
    ["Hint", listing.hints.map(({ message, cases }) => [`${message} (${runs(cases)})`])],
    [
      "Mask",
      masks.map(({ contract, name, pattern, path, fired }) => {
        const what = pattern ?? path ?? "";
        return [`${name} of ${contract}, `, code(excerpt(what, LONGEST_MASK)), `, fired ${plural(fired, "time")}`];
      }),
    ],
  ];
}

/** "1 more" would take a line too, so a single extra item is shown. */
const shownOf = <Item>(items: Item[], most: number) => (items.length > most + 1 ? items.slice(0, most) : items);

function linesOf([label, items]: Remarks, most: number, rest: string): Text[] {
  const shown = shownOf(items, most);
  const more = shown.length < items.length ? [labelled(label, `${items.length - most} more ${rest}.`)] : [];
  return [...shown.map((item) => labelled(label, ...item)), ...more];
}

/** For the first screen. `rest` says where those are that do not fit. */
export function caveats(report: Report, rest: string, { portable = false } = {}): Text[] {
  return [
    ...unfinished(report),
    ...caveatsByKind(report, portable).flatMap((kind) => linesOf(kind, MOST_CAVEATS, rest)),
  ];
}

/** The caveats for which the first screen had no room. */
export function furtherCaveats(report: Report, most: number, rest: string, { portable = false } = {}): Text[] {
  return caveatsByKind(report, portable).flatMap(([label, items]) =>
    linesOf([label, items.slice(shownOf(items, MOST_CAVEATS).length)], most, rest),
  );
}

/** `most` is for each kind of note, and `rest` says where the others are. */
export function notes(report: Report, most: number, rest: string): Text[] {
  const { listing, attempts, cases } = report;
  const incomplete = ({ text, count, example }: Tallied) => {
    const some = runsSpan(report, { count, has: (each) => each.incomplete === text }, `with this lacking: ${text}`);
    return [`${text} (`, ...(count > 1 ? [some, ", such as "] : []), caseSpan(example), ")"];
  };
  const kinds: Remarks[] = [
    ["Warning", listing.warnings.map(inFile)],
    ["Incomplete log", tallied(cases, (each) => each.incomplete).map(incomplete)],
    ["Cut short", attempts.censored.list().map(byAttempt)],
  ];
  const noDraws =
    "No replay drew from the global random generators, so the seed, which N and C give only to those, did not matter.";
  return [
    ...kinds.flatMap((kind) => linesOf(kind, most, rest)),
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
    .map(([result, { runs: count, checks, example }]) => {
      const has = (each: CaseSummary) =>
        Object.values(each.controls).some((summary) => named.some((check) => summary.checks[check] === result));
      const text = describeUnknown(result);
      const figure = countOf(report, { count, has }, `with a check that is unknown, ${text}`);
      return [figure, text, [...checks].join(", "), caseSpan(example)];
    });
  return [
    heading("Unknown checks"),
    table(["runs", "reason", "checks", "for example"], rows, "rl"),
    ...leftOut(reasons.size, most, `reasons ${listedBy(report, "csv")}`),
  ];
}

export function attemptsSection(report: Report, most: number): Block[] {
  const { attempts } = report;
  const endings = [...attempts.endings].map(([control, counts]) => [
    control,
    ...ENDINGS.map((end) => `${counts[end]}`),
  ]);
  const censored = attempts.censored.list();
  const rows = censored.slice(0, most).map(({ text, count, example }) => [String(count), text, caseSpan(example)]);
  return [
    heading("Attempts"),
    {
      ...table(["control", ...ENDINGS], endings, "lr"),
      caption:
        "How the attempts ended. An attempt is one replay of one run: it is complete, was stopped at its first difference, passed a cap on time or memory (resource), or could not be run (infrastructure)",
    },
    ...attempts.derived.list().map(({ text, count }) => {
      const why = "nothing used the global generators there, so reseeding them changes nothing";
      return paragraph(`Derived, and not run: ${text} in ${runs(count)}, since ${why}.`);
    }),
    ...(rows.length > 0 ? [table(["attempts", "cut short by", "for example"], rows, "rl")] : []),
    ...leftOut(censored.length, most, `reasons ${listedBy(report, "csv")}`),
  ];
}
