import { OUTCOMES } from "../../core/contract/outcome.js";
import { type Block, heading, list } from "../document/document.js";
import { escapeMarkup, openingTag, tag, toHtmlFragment } from "../document/html.js";
import { type CaseSummary, firstDifference } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { describeDifference, describeUnknown } from "../model/wording.js";
import { censusSection } from "../sections/census.js";
import { differencesTable, furtherCauses } from "../sections/differences.js";
import { firstScreen } from "../sections/first-screen.js";
import { checksTable, faithfulChart, ladderChart, ladderSection } from "../sections/ladder.js";
import { attemptsSection, furtherCaveats, notes, unknownsSection } from "../sections/notes.js";
import { probeSection } from "../sections/probes.js";
import { provenanceSection, titleOf } from "../sections/provenance.js";
import { scoresSection } from "../sections/scores.js";
import { excerpt } from "../text/word-diff.js";
import type { CasePages } from "./case-pages.js";
import { jsonScript, pageAround } from "./page.js";
import type { ListedCase, PageData } from "./page-data.js";

const MOST_ROWS = 12;
const MOST_FAMILIES = 500;

const CASE_VIEW = `<main id="case" hidden><nav aria-label="Cases"><a id="back">All cases</a><span id="position"></span>\
<a id="previous" title="Key: k">Previous</a><a id="next" title="Key: j">Next</a></nav>\
<article id="case-body" tabindex="-1"></article></main>`;

function ladder(report: Report): Block[] {
  const remarks = [...furtherCaveats(report, MOST_ROWS, "in AUDIT.md"), ...notes(report, MOST_ROWS, "in AUDIT.md")];
  return [
    ...ladderSection(report),
    ladderChart(report),
    { kind: "fold", summary: "Each check alone", blocks: [checksTable(report)] },
    ...(remarks.length > 0 ? [heading("Notes", 3), list(remarks)] : []),
  ];
}

function differences(report: Report): Block[] {
  const blocks = [...differencesTable(report, MOST_ROWS), ...faithfulChart(report)];
  return [...(blocks.length > 0 ? [heading("Differences"), ...blocks] : []), ...furtherCauses(report, MOST_FAMILIES)];
}

/** `pages` has been given each case of the report. */
export function htmlReport(report: Report, pages: CasePages): string[] {
  const sections = Object.entries({
    Summary: toHtmlFragment([heading(titleOf(report), 1), ...firstScreen(report, { folder: report.folder })]),
    Ladder: toHtmlFragment(ladder(report)),
    Scores: toHtmlFragment(scoresSection(report, MOST_FAMILIES)),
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

const REMARK_LENGTH = 120;

const contractsOf = ({ headline, shown }: Report) => [...new Set([headline, ...shown])].map(({ name }) => name);

function causesById({ explanations }: Report): Map<string, string[]> {
  const byId = new Map<string, string[]>();
  for (const { id, causes } of explanations) {
    const names = causes.map(({ cause, fitted }) => (fitted ? `${cause} (fitted)` : cause));
    byId.set(id, [...new Set([...(byId.get(id) ?? []), ...names])]);
  }
  return byId;
}

function remarkOn({ controls }: CaseSummary, headline: string): string | undefined {
  const remarks = Object.values(controls).flatMap((summary) => {
    const [difference, result] = [firstDifference(summary), summary.contracts[headline]];
    if (difference)
      return (
        describeDifference(difference, summary) + (difference.step === undefined ? "" : `, step ${difference.step}`)
      );
    return result?.outcome === "unknown" ? excerpt(describeUnknown(result), REMARK_LENGTH) : [];
  });
  return [...new Set(remarks)].join("; ") || undefined;
}

/** `places` are in the order of the report's cases. */
function pageData(report: Report, places: ListedCase["details"][]): PageData {
  const { controls, headline } = report;
  const [contracts, causes] = [contractsOf(report), causesById(report)];
  const distinct = new Map<string, number>();
  const cases = report.cases.map((each, index): ListedCase => {
    const outcomes = JSON.stringify(
      contracts.map((name) => controls.map((control) => each.controls[control]?.contracts[name]?.outcome)),
    );
    if (!distinct.has(outcomes)) distinct.set(outcomes, distinct.size);
    const { id, family, steps } = each;
    const remark = remarkOn(each, headline.name);
    const details = places[index] ?? [0, 0];
    return { id, family, steps, outcomes: distinct.get(outcomes) ?? 0, remark, causes: causes.get(id), details };
  });
  return { controls, contracts, outcomes: [...distinct.keys()].map((text) => JSON.parse(text)), cases };
}

/** The filters and the empty table, which the script fills. */
function caseListMarkup(report: Report): string {
  const caption = (name: string) => tag("span", { class: "filter-name" }, name);
  function select(name: string, values: readonly string[], any = true): string {
    const options = values.map((value) => tag("option", { value }, escapeMarkup(value)));
    const menu = tag("select", { name }, (any ? tag("option", { value: "" }, "any") : "") + options.join(""));
    return tag("label", { hidden: values.length === 0 }, caption(name) + menu);
  }
  const search = openingTag("input", { name: "search", type: "search", placeholder: "id, family or tool; press /" });
  const filters = [
    tag("label", { class: "wide" }, caption("search") + search),
    select("contract", contractsOf(report), false),
    select("control", report.controls),
    select("outcome", OUTCOMES),
    select("cause", [...new Set([...causesById(report).values()].flat())].sort()),
    select(
      "family",
      report.census.families.map(({ name }) => name),
    ),
  ];
  return [
    tag("h2", {}, "Cases"),
    tag("form", { id: "filters", role: "search" }, filters.join("")),
    tag("p", { id: "case-count", class: "dim", role: "status" }, tag("noscript", {}, "The list needs JavaScript.")),
    tag("div", { class: "scrolls" }, tag("table", { id: "case-table" })),
    tag("button", { id: "more", type: "button", hidden: true }, "Show more"),
  ].join("\n");
}
