import { type Block, heading, list } from "../document/document.js";
import { tag, toHtmlFragment } from "../document/html.js";
import { caseListMarkup, pageData } from "../html/case-list.js";
import type { CasePages } from "../html/case-pages.js";
import { jsonScript, pageAround } from "../html/page.js";
import type { Report } from "../model/report.js";
import { censusSection } from "../sections/census.js";
import { causesSection, differenceGroups, differencesTable } from "../sections/differences.js";
import {
  checksTable,
  faithfulChart,
  headlineSentence,
  ladderChart,
  ladderTable,
  unsupported,
} from "../sections/ladder.js";
import { attemptsSection, notes, unknownsSection } from "../sections/notes.js";
import { probeSection } from "../sections/probes.js";
import { controlsKey, provenanceSection, titleOf } from "../sections/provenance.js";

const MOST_ROWS = 12;
const MOST_FAMILIES = 500;

const CASE_VIEW = `<main id="case" hidden><nav aria-label="Cases"><a id="back">All cases</a><span id="position"></span>\
<a id="previous" title="Key: k">Previous</a><a id="next" title="Key: j">Next</a></nav>\
<article id="case-body" tabindex="-1"></article></main>`;

function summary(report: Report): Block[] {
  const remarks = notes(report, MOST_ROWS, "in AUDIT.md");
  return [
    heading(titleOf(report), 1),
    headlineSentence(report),
    controlsKey(report),
    ladderChart(report),
    ...unsupported(report),
    {
      kind: "fold",
      summary: "The ladder and each check, in figures",
      blocks: [ladderTable(report), checksTable(report)],
    },
    ...(remarks.length > 0 ? [list(remarks)] : []),
  ];
}

function differences(report: Report): Block[] {
  const commonest = differencesTable(report, differenceGroups(report), MOST_ROWS, "see the cases");
  const blocks = [...commonest, ...faithfulChart(report)];
  return [
    ...causesSection(report, MOST_ROWS),
    ...(blocks.length > 0 ? [heading("Where runs diverge"), ...blocks] : []),
  ];
}

/** `pages` has been given each case of the report. */
export function htmlReport(report: Report, pages: CasePages): Promise<string[]> {
  const sections = Object.entries({
    Summary: toHtmlFragment(summary(report)),
    Differences: toHtmlFragment(differences(report)),
    Cases: caseListMarkup(report),
    Census: toHtmlFragment(censusSection(report, MOST_FAMILIES)),
    Probes: toHtmlFragment(report.probes.flatMap(probeSection)),
    Attempts: toHtmlFragment([...attemptsSection(report, MOST_ROWS), ...unknownsSection(report, MOST_ROWS)]),
    Provenance: toHtmlFragment(provenanceSection(report, false)),
  }).filter(([, markup]) => markup !== "");
  const links = sections.map(([name]) => tag("a", { href: `#${name.toLowerCase()}` }, name));
  const overview = sections.map(([name, markup]) => tag("section", { id: name.toLowerCase() }, markup));
  const body = [
    tag("main", { id: "overview" }, overview.join("\n")),
    CASE_VIEW,
    jsonScript("data", pageData(report, pages.places)),
    ...pages.scripts(),
  ];
  return pageAround(titleOf(report), body, tag("nav", { "aria-label": "Sections" }, links.join("")));
}
