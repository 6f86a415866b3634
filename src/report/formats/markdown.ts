import { type Block, heading, list } from "../document/document.js";
import { toMarkdown } from "../document/markdown.js";
import type { Report } from "../model/report.js";
import { censusSection } from "../sections/census.js";
import { differencesTable, differingCases, furtherCauses } from "../sections/differences.js";
import { firstScreen } from "../sections/first-screen.js";
import { checksTable, ladderSection } from "../sections/ladder.js";
import { attemptsSection, furtherCaveats, notes, unknownsSection } from "../sections/notes.js";
import { probeSection } from "../sections/probes.js";
import { provenanceSection, titleOf } from "../sections/provenance.js";
import { scoresSection } from "../sections/scores.js";

const MOST_ROWS = 50;
const MOST_CASES = 200;

const section = (title: string, blocks: Block[]) => (blocks.length > 0 ? [heading(title), ...blocks] : []);

/** AUDIT.md. With `portable`, nothing in it tells of the machine or the day. */
export function markdownReport(report: Report, { portable = false } = {}): string {
  // A portable report repeats the audit without its --out.
  const here = portable ? { ...report, folder: "audit" } : report;
  return toMarkdown(blocksOf(here, portable));
}

function blocksOf(report: Report, portable: boolean): Block[] {
  const rest = "are not shown";
  const remarks = [...furtherCaveats(report, MOST_CASES, rest, { portable }), ...notes(report, MOST_CASES, rest)];
  return [
    heading(titleOf(report), 1),
    ...firstScreen(report, { folder: report.folder, portable }),
    ...ladderSection(report),
    checksTable(report),
    ...section("Notes", remarks.length > 0 ? [list(remarks)] : []),
    ...scoresSection(report, MOST_ROWS),
    ...section("Differences", differencesTable(report, MOST_ROWS)),
    ...furtherCauses(report, MOST_ROWS),
    ...censusSection(report, MOST_CASES),
    ...report.probes.flatMap(probeSection),
    ...unknownsSection(report, MOST_ROWS),
    ...attemptsSection(report, MOST_ROWS),
    ...section("Differing runs", differingCases(report, MOST_CASES)),
    ...provenanceSection(report, portable),
  ];
}
