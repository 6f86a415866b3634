import { listed, plural } from "../../support/text.js";
import { type Block, heading, list, paragraph, styled, type Text, table } from "../document/document.js";
import type { CaseSummary } from "../model/case-summary.js";
import type { RunTest } from "../model/overview.js";
import type { Bounds } from "../model/ranking.js";
import type { Report } from "../model/report.js";
import type { Leaderboard, Standing } from "../model/scores.js";
import { caseSpan, countOf, leftOut } from "./common.js";

const figure = (value: number) => String(Number(value.toFixed(2)));
const range = ([least, most]: Bounds) => (least === most ? figure(least) : `${figure(least)} to ${figure(most)}`);

function rankText({ rank }: Standing): string {
  if (!rank) return "";
  const [archived, replayed] = [range(rank.archived), range(rank.replayed)];
  return archived === replayed ? replayed : `${replayed} (was ${archived})`;
}

/** Controls that give the same scores are shown once. */
function distinctBoards({ leaderboard, controls }: Report): [string, Leaderboard][] {
  const boards = new Map<string, [string[], Leaderboard]>();
  for (const name of controls) {
    const of = <Item extends { control: string }>(items: Item[]) => items.filter(({ control }) => control === name);
    const board = { standings: of(leaderboard.standings), pairs: of(leaderboard.pairs) };
    const key = JSON.stringify(board, (member, value) => (member === "control" ? undefined : value));
    const earlier = boards.get(key)?.[0] ?? [];
    if (board.standings.length > 0) boards.set(key, [[...earlier, name], board]);
  }
  return [...boards.values()].map(([names, board]) => [listed(names), board]);
}

function scoreCells(report: Report, controls: string, standing: Standing): Text[] {
  const { model, control, runs, archived, ungraded, replayed, unknown, gained, lost } = standing;
  const counted = (count: number, name: string, test: RunTest) =>
    countOf(report, { count, has: (each) => standing.has(each) && test(each) }, `of ${model}${name}`);
  const before = (each: CaseSummary) => each.archivedVerdict?.success;
  const now = (each: CaseSummary) => each.controls[control]?.success;
  const passes = (count: number, open: number, where: string, passed: typeof now): Text => [
    counted(count, ` that pass ${where}`, (each) => passed(each) === true),
    ...(open > 0 ? [" to ", counted(count + open, ` that may pass ${where}`, (each) => passed(each) !== false)] : []),
  ];
  return [
    counted(runs, "", () => true),
    passes(archived, ungraded, "in the archive", before),
    passes(replayed, unknown, `under ${controls}`, now),
    counted(gained.length, ` that now pass under ${controls}`, (each) => before(each) === false && now(each) === true),
    counted(lost.length, ` that now fail under ${controls}`, (each) => before(each) === true && now(each) === false),
  ];
}

function scoresTable(report: Report, controls: string, standings: Standing[]): Block {
  const isRanked = standings.some(({ rank }) => rank);
  const rows = standings.map((each) => [
    each.model,
    ...scoreCells(report, controls, each),
    ...(isRanked ? [rankText(each)] : []),
  ]);
  const head = ["model", "runs", "archived", "replayed", "gained", "lost", ...(isRanked ? ["rank"] : [])];
  return { ...table(head, rows, "lr"), caption: `Runs that pass, in the archive and replayed under ${controls}` };
}

function leadText([least, most]: Bounds): string {
  if (least > 0) return `the first leads by ${range([least, most])}`;
  if (most < 0) return `the second leads by ${range([-most, -least])}`;
  return least === most ? "they tie" : "unknown verdicts leave their order open";
}

function pairText(pair: Leaderboard["pairs"][number]): Text {
  const { first, second, tasks, archived, replayed, changed, p, withinSamplingError } = pair;
  const chance = p < 0.01 ? "p < 0.01" : `p = ${p.toFixed(2)}`;
  return [
    ...(changed ? [styled("strong", "The order changes. ")] : []),
    `${first} against ${second}: on their ${plural(tasks, "shared task")}, ${leadText(replayed)}`,
    `; in the archive, ${leadText(archived)}. `,
    `The gap is ${withinSamplingError ? "within" : "beyond"} sampling error (sign test, ${chance}).`,
  ];
}

function boardBlocks(report: Report, [controls, { standings, pairs }]: [string, Leaderboard], most: number): Block[] {
  const flips = standings.flatMap(({ model, gained, lost }) => [
    ...lost.map((id) => [caseSpan(id), model, "now fails"]),
    ...gained.map((id) => [caseSpan(id), model, "now passes"]),
  ]);
  const hasRanges = standings.some(({ unknown, ungraded }) => unknown + ungraded > 0);
  const shownPairs = pairs.toSorted((left, right) => Number(right.changed) - Number(left.changed)).slice(0, most);
  return [
    scoresTable(report, controls, standings),
    ...(hasRanges ? [paragraph("A range counts the runs without a verdict first as failed, then as passed.")] : []),
    ...(pairs.length > 0 ? [list(shownPairs.map(pairText))] : []),
    ...leftOut(pairs.length, most, "pairs are shown by samerun report with --format scores"),
    ...(flips.length > 0 ? [table(["run that flipped", "model", "change"], flips.slice(0, most))] : []),
    ...leftOut(flips.length, most, "runs are shown by samerun report with --format scores"),
  ];
}

/** `report --format scores`. */
export function scoresReport(report: Report): Block[] {
  const blocks = distinctBoards(report).flatMap((board) => boardBlocks(report, board, Number.POSITIVE_INFINITY));
  if (blocks.length === 0) return [paragraph("There are no scores: no run has a verdict, archived or replayed.")];
  const remarks = [...report.listing.hints, ...report.listing.warnings].map(({ message }) => message);
  const lost = report.listing.unreadable.length;
  if (lost > 0) remarks.push(`${plural(lost, "file or run is", "files or runs are")} unreadable, and not counted.`);
  return [...blocks, ...(remarks.length > 0 ? [heading("Notes"), list(remarks)] : [])];
}

const isOfModels = ({ cases }: Report) => cases.some(({ model, archive }) => model ?? archive);

/** For AUDIT.md and the page, where the archive is an evaluation of models. */
export function scoresSection(report: Report, most: number): Block[] {
  const blocks = isOfModels(report) ? distinctBoards(report).flatMap((board) => boardBlocks(report, board, most)) : [];
  return blocks.length > 0 ? [heading("Scores"), ...blocks] : [];
}

/** For the screen: the table alone, if models are ranked, a score has changed and it is short. */
export function changedScores(report: Report, most: number): Block[] {
  const [controls = "", { standings = [] } = {}] = distinctBoards(report)[0] ?? [];
  const hasChanged = standings.some(({ rank, gained, lost }) => rank && gained.length + lost.length > 0);
  return hasChanged && standings.length <= most ? [scoresTable(report, controls, standings)] : [];
}
