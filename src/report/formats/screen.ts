/** The summary that an audit prints when it ends. */
import { join } from "node:path";
import { type Block, heading, list, paragraph } from "../document/document.js";
import type { Report } from "../model/report.js";
import { firstScreen } from "../sections/first-screen.js";
import { ladderSection } from "../sections/ladder.js";
import { notes } from "../sections/notes.js";
import { changedScores } from "../sections/scores.js";

const MOST_MODELS = 6;
const MOST_NOTES = 2;

/** `folder` is the audit's, as the user typed it. */
export function screen(report: Report, folder: string): Block[] {
  const remarks = notes(report, MOST_NOTES, "in AUDIT.md");
  return [
    ...firstScreen(report, { folder, rest: "in AUDIT.md" }),
    paragraph(`The whole report is in ${join(folder, "report.html")} and ${join(folder, "AUDIT.md")}.`),
    ...ladderSection(report, { padded: true }),
    ...changedScores(report, MOST_MODELS),
    ...(remarks.length > 0 ? [heading("Notes"), list(remarks)] : []),
  ];
}
