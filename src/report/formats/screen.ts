/** The summary that an audit prints when it ends. It fits one screen. */
import { join } from "node:path";
import { type Block, codeBlock, heading, list, paragraph, styled } from "../document/document.js";
import type { Report } from "../model/report.js";
import { crossTableSentence } from "../sections/census.js";
import { commandWithout, samerun, showCase } from "../sections/common.js";
import {
  causesSection,
  type DifferenceGroup,
  differenceGroups,
  differencesTable,
  witnessBlocks,
} from "../sections/differences.js";
import { headlineSentence, ladderTable, rungOf, unsupported } from "../sections/ladder.js";
import { notes } from "../sections/notes.js";
import { changedScores } from "../sections/scores.js";

const MOST_DIFFERENCES = 3;
const MOST_MODELS = 6;
const MOST_NOTES = 2;

function nextCommands(report: Report, folder: string, commonest?: DifferenceGroup): string[] {
  const { plan, attempts, cases, controls, headline, explanations } = report;
  if (attempts.missing > 0) return [samerun(...commandWithout(plan, []), "--resume")];
  if (commonest) {
    return [showCase(folder, commonest.example.id), ...(explanations.length > 0 ? [] : [samerun("explain", folder)])];
  }
  const unknown = cases.find((each) =>
    Object.values(each.controls).some(({ contracts }) => contracts[headline.name]?.outcome === "unknown"),
  );
  if (unknown) return [showCase(folder, unknown.id)];
  const [control = "N"] = controls;
  const gate = ["admit", folder, "--contract", headline.name, ...(control === "N" ? [] : ["--control", control])];
  return rungOf(report, headline.name, control).match > 0 && !headline.masks ? [samerun(...gate)] : [];
}

/** `folder` is the audit's, as the user typed it. */
export function screen(report: Report, folder: string): Block[] {
  const groups = differenceGroups(report);
  const [commonest] = groups;
  const remarks = notes(report, MOST_NOTES, "in AUDIT.md");
  const next = nextCommands(report, folder, commonest);
  const differing = report.census.crossTables.filter(({ onlyFirst, onlySecond }) => onlyFirst + onlySecond > 0);
  return [
    headlineSentence(report),
    ...differing.map((each) => paragraph(crossTableSentence(each))),
    ladderTable(report, { padded: true }),
    ...unsupported(report),
    ...changedScores(report, MOST_MODELS),
    ...differencesTable(report, groups, MOST_DIFFERENCES, "see AUDIT.md"),
    ...(commonest ? witnessBlocks(commonest.example.id, commonest.example.difference) : []),
    ...causesSection(report, MOST_DIFFERENCES),
    ...(remarks.length > 0 ? [heading("Notes"), list(remarks)] : []),
    heading("Next"),
    codeBlock([
      ...next.map((line) => `${line}\n`),
      styled("dim", `# or read ${join(folder, "report.html")} or ${join(folder, "AUDIT.md")}`),
    ]),
  ];
}
