/** How every report opens: how many runs replay, why the rest do not, and what to do next. */
import { OUTCOMES } from "../../core/contract/outcome.js";
import { describeRecovered } from "../../core/environment/tape.js";
import { listed, plural } from "../../support/text.js";
import {
  type Block,
  type Command,
  heading,
  list,
  paragraph,
  type Span,
  type Style,
  styled,
} from "../document/document.js";
import { type Group, type Matching, type Overview, overviewOf, type Runs, runsOf } from "../model/overview.js";
import type { Report } from "../model/report.js";
import { placeOf, witnessSides } from "../model/witness.js";
import { COMPARED, meaningOf } from "../model/wording.js";
import { crossTableSentence } from "./census.js";
import { caseSpan, commandWithout, countOf, samerun, showCase } from "./common.js";
import { commonestCauses } from "./differences.js";
import { caveats } from "./notes.js";
import { conditionOf } from "./provenance.js";

const MOST_GROUPS = 4;
const MOST_RUNTIMES = 3;

type Row = Extract<Block, { kind: "counts" }>["rows"][number];

const verb = (count: number, one: string, many: string) => (count === 1 ? one : many);

function title({ cases, runtimes }: Report): Block {
  const runs = plural(
    cases.length,
    cases.length > 0 && cases.every((each) => each.synthetic) ? "synthetic run" : "run",
  );
  const names = [...new Set(runtimes.map(({ name }) => name))];
  const where = names.length > MOST_RUNTIMES ? plural(names.length, "environment") : listed(names);
  return paragraph(styled("strong", runs), where && `, replayed on ${where}`);
}

/** Only runs whose outputs were compared are said to replay, and only those that differ in nothing do so exactly. */
function matchingText(
  report: Report,
  { count, control, recovered, otherwiseDifferent }: Matching,
  earlier: Matching[],
) {
  const { checks, masks = [] } = report.headline;
  const replays = checks.some((check) => check.startsWith("output"));
  const isFirst = earlier.length === 0;
  const isPlain = control.name === "N";
  const isExact = isPlain && checks.includes("output") && masks.length === 0 && otherwiseDifferent.count === 0;
  const counts = control.recovers ? `: ${describeRecovered(recovered)}` : "";
  // That the replays agree too goes without saying beside the archive's checks, and the ladder has it.
  const named = checks.length > 1 ? checks.filter((check) => check !== "repeatable") : checks;
  return [
    earlier.some((other) => other.count > 0) ? "more " : "",
    replays ? verb(count, "replays", "replay") : verb(count, "matches", "match"),
    isExact && count > 0 ? " exactly" : "",
    isPlain ? "" : ` ${conditionOf(control)} (control ${control.name}${counts})`,
    isFirst ? `: ${meaningOf({ ...report.headline, checks: named })}` : "",
  ].join("");
}

const UNREPEATABLE = "something else, such as state, from one replay to the next";

function tally(report: Report, { matching, withoutCalls, differing, unrecovered, unknown }: Overview): Block {
  const row = (runs: Runs, style: Style, name: string, ...text: Span[]): Row[] =>
    runs.count > 0 ? [{ count: countOf(report, runs, name, style), text }] : [];
  const among = (runs: Runs, name: string, text: string): Span[] =>
    runs.count > 0 ? ["; ", countOf(report, runs, name), ` of them ${text}`] : [];
  const rows = matching.flatMap((each, index): Row[] => {
    const { count, control, otherwiseDifferent: others } = each;
    const earlier = matching.slice(0, index);
    const before = earlier.map((other) => other.control.name);
    const name = `that match under ${control.name}${index > 0 ? ` but not ${listed(before, "or")}` : ""}`;
    const elsewhere = `${verb(others.count, "differs", "differ")} in ${listed(
      others.checks.map((check) => (check === "repeatable" ? UNREPEATABLE : COMPARED[check])),
      "or",
    )}`;
    const text = [matchingText(report, each, earlier), ...among(others, `${name}, yet ${elsewhere}`, elsewhere)];
    return count > 0 || index === 0 ? [{ count: countOf(report, each, name, "match"), text }] : [];
  });
  const idle = `made no call, so ${verb(withoutCalls.count, "it matches", "they match")} with no output to compare`;
  const gaveUp = "could not be recovered from the log, since the search gave up";
  rows.push(
    ...row(withoutCalls, "match", "that match and made no call", idle),
    ...row(
      differing,
      "difference",
      "that differ",
      verb(differing.count, "differs", "differ"),
      ...among(unrecovered, "that differ, and for which the search gave up", gaveUp),
    ),
    ...row(
      unknown,
      "unknown",
      "that are unknown",
      `${verb(unknown.count, "is", "are")} unknown: the evidence does not decide`,
    ),
  );
  return { kind: "counts", rows };
}

/** The counts credit a run to one control, and would hide that another loses it. */
function lostElsewhere(report: Report): Block[] {
  const losing = report.census.crossTables.filter(({ onlyFirst }) => onlyFirst > 0);
  return losing.map((each) => paragraph(...crossTableSentence(report, each)));
}

/** The same patch says nothing of a coding run's outputs, nor the reverse, so each has its own count. */
function codingParts(report: Report, { matching: [strongest] }: Overview): Block[] {
  const { shown, headline } = report;
  const control = strongest?.control.name;
  if (!control || !shown.some(({ name }) => name === "patch" || name === "exit-codes")) return [];
  const parts = shown.filter((each) => each !== headline && ["patch", "output", "exit-codes"].includes(each.name));
  const words = { match: "the same", difference: "different", unknown: "unknown" };
  return parts.map(({ name, checks: [check = "output"] }) => {
    const counts = OUTCOMES.flatMap((outcome, at) => {
      const runs = runsOf(report, (each) => each.controls[control]?.contracts[name]?.outcome === outcome);
      const count = countOf(report, runs, `whose ${COMPARED[check]} under ${control}: ${words[outcome]}`);
      return [at > 0 ? ", " : "", count, ` ${words[outcome]}`];
    });
    return paragraph(`Their ${COMPARED[check]}, counted apart: `, ...counts, ".");
  });
}

/** The largest groups of `whole`, and one row for the others. */
function groupRows(report: Report, whole: Runs, groups: Group[], others: (count: number) => string): Block {
  const shown = groups.length > MOST_GROUPS + 1 ? groups.slice(0, MOST_GROUPS) : groups;
  const rows = shown.map((group): Row => ({ count: countOf(report, group, `with ${group.text}`), text: group.text }));
  if (shown.length === groups.length) return { kind: "counts", rows };
  const rest = runsOf(report, (each) => whole.has(each) && !shown.some(({ has }) => has(each)));
  const text = others(groups.length - shown.length);
  return { kind: "counts", rows: [...rows, { count: countOf(report, rest, `that ${text}`), text }] };
}

function whereTheyDiffer(report: Report, { differing, differences }: Overview): Block[] {
  const { id = "", result } = differences[0]?.example ?? {};
  if (result?.outcome !== "difference") return [];
  const under = report.controls.length > 1 && result.control !== "N" ? ` under control ${result.control}` : "";
  const place = placeOf(result.difference);
  return [
    heading(differing.count === 1 ? "Where it first differs" : `Where the ${differing.count} first differ`),
    groupRows(report, differing, differences, (count) => `differ in ${count} other ways`),
    paragraph("For example, ", caseSpan(id), `${under}${place && `, ${place}`}:`),
    witnessSides(result.difference),
  ];
}

function whyUnknown(report: Report, { unknown, reasons }: Overview): Block[] {
  if (unknown.count === 0) return [];
  return [
    heading(`Why ${plural(unknown.count, "is", "are")} unknown`),
    groupRows(report, unknown, reasons, (count) => `are unknown for ${count} other reasons`),
  ];
}

function nextCommands(report: Report, overview: Overview, folder: string): Command[] {
  const { plan, attempts, headline, explanations } = report;
  if (attempts.missing > 0)
    return [{ label: "Finish the audit", line: samerun(...commandWithout(plan, []), "--resume") }];
  const [strongest, ...weaker] = overview.matching;
  const [differing, unknown] = [overview.differences[0], overview.reasons[0]];
  const explained = new Set(explanations.map(({ id }) => id));
  const lacksCause = report.cases.some(
    (each) => !explained.has(each.id) && [overview.differing, ...weaker].some(({ has }) => has(each)),
  );
  const commands = [
    lacksCause && { label: "Find the causes", line: samerun("explain", folder) },
    differing && { label: "Look at one that differs", line: showCase(folder, differing.example.id) },
    !differing && unknown && { label: "Look at an unknown one", line: showCase(folder, unknown.example.id) },
  ].filter((each) => typeof each === "object");
  const control = overview.matching.find(({ count }) => count > 0)?.control.name ?? strongest?.control.name ?? "N";
  if (commands.length > 0 || headline.masks || report.cases.length === 0) return commands;
  const gate = ["admit", folder, "--contract", headline.name, ...(control === "N" ? [] : ["--control", control])];
  return [{ label: "List the runs that match", line: samerun(...gate, "--list") }];
}

export interface Audience {
  /** The audit's folder, as the reader would type it. */
  folder: string;
  /** Nothing may tell of this machine. */
  portable?: boolean;
  /** Where the rest of a list that was cut is, if not further down. */
  rest?: string;
}

export function firstScreen(report: Report, audience: Audience): Block[] {
  const overview = overviewOf(report);
  const limits = caveats(report, audience.rest ?? "under Notes", audience);
  const commands = nextCommands(report, overview, audience.folder);
  return [
    title(report),
    tally(report, overview),
    ...lostElsewhere(report),
    ...codingParts(report, overview),
    ...(limits.length > 0 ? [list(limits)] : []),
    ...whereTheyDiffer(report, overview),
    ...whyUnknown(report, overview),
    ...commonestCauses(report, `are ${audience.rest ?? "under More causes"}`),
    ...(commands.length > 0 ? [heading("Next"), { kind: "commands", commands } as const] : []),
  ];
}
