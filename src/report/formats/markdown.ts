import { type Block, heading, list } from "../document/document.js";
import { toMarkdown } from "../document/markdown.js";
import type { Report } from "../model/report.js";
import { censusSection } from "../sections/census.js";
import { causesSection, differenceGroups, differencesTable, differingCases } from "../sections/differences.js";
import { checksTable, headlineSentence, ladderTable, unsupported } from "../sections/ladder.js";
import { attemptsSection, notes, unknownsSection } from "../sections/notes.js";
import { probeSection } from "../sections/probes.js";
import { controlsKey, provenanceSection, titleOf } from "../sections/provenance.js";
import { scoresSection } from "../sections/scores.js";

const MOST_ROWS = 50;
const MOST_CASES = 200;

const section = (title: string, blocks: Block[]) => (blocks.length > 0 ? [heading(title), ...blocks] : []);

/** AUDIT.md. With `portable`, nothing in it tells of the machine or the day. */
export function markdownReport(report: Report, { portable = false } = {}): string {
  const remarks = notes(report, MOST_CASES, "in the JSON and CSV reports", { portable });
  return toMarkdown([
    heading(titleOf(report), 1),
    headlineSentence(report),
    controlsKey(report),
    heading("Ladder"),
    ladderTable(report),
    ...unsupported(report),
    checksTable(report),
    ...section("Notes", remarks.length > 0 ? [list(remarks)] : []),
    ...scoresSection(report, MOST_ROWS),
    ...section("Commonest differences", differencesTable(report, differenceGroups(report), MOST_ROWS, "")),
    ...causesSection(report, MOST_ROWS),
    ...censusSection(report, MOST_CASES),
    ...report.probes.flatMap(probeSection),
    ...unknownsSection(report, MOST_ROWS),
    ...attemptsSection(report, MOST_ROWS),
    ...section("Differing cases", differingCases(report, MOST_CASES)),
    ...provenanceSection(report, portable),
  ]);
}
