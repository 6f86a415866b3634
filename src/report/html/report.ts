import { OUTCOMES, type Outcome } from "../../core/contract/outcome.js";
import { mapValues } from "../../support/map-values.js";
import { type Block, heading, list, type Selection, selectionsOf } from "../document/document.js";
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

const CASE_VIEW = `<main id="case" hidden><nav aria-label="Runs"><a id="back" title="Key: Esc">Back to the list</a>\
<span id="position"></span><a id="previous" title="Key: k">Previous</a><a id="next" title="Key: j">Next</a></nav>\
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
  const before = {
    Summary: [heading(titleOf(report), 1), ...firstScreen(report, { folder: report.folder })],
    Ladder: ladder(report),
    Scores: scoresSection(report, MOST_FAMILIES),
    Differences: differences(report),
  };
  const after = {
    Census: censusSection(report, MOST_FAMILIES),
    Probes: report.probes.flatMap(probeSection),
    Attempts: [...attemptsSection(report, MOST_ROWS), ...unknownsSection(report, MOST_ROWS)],
    Provenance: provenanceSection(report, false),
  };
  const selections = selectionsOf(Object.values({ ...before, ...after }).flat());
  const sections = Object.entries({
    ...mapValues(before, (blocks) => toHtmlFragment(blocks)),
    Runs: caseListMarkup(report),
    ...mapValues(after, (blocks) => toHtmlFragment(blocks)),
  }).filter(([, markup]) => markup !== "");
  const links = sections.map(([name]) => tag("a", { href: `#${name.toLowerCase()}` }, name));
  const overview = sections.map(([name, markup]) => tag("section", { id: name.toLowerCase(), tabindex: -1 }, markup));
  const body = [
    tag("main", { id: "overview" }, overview.join("\n")),
    CASE_VIEW,
    jsonScript("data", pageData(report, pages.places, selections)),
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

/** Numbers distinct values, so that the many cases that are alike share one. */
class Distinct<Value> {
  private readonly places = new Map<string, number>();
  readonly values: Value[] = [];

  placeOf(value: Value): number {
    const key = JSON.stringify(value);
    const place = this.places.get(key) ?? this.values.push(value) - 1;
    this.places.set(key, place);
    return place;
  }
}

/** `places` are in the order of the report's cases. */
function pageData(report: Report, places: ListedCase["details"][], selections: Selection[]): PageData {
  const { controls, headline } = report;
  const [contracts, causes] = [contractsOf(report), causesById(report)];
  const [outcomes, memberships] = [new Distinct<Outcome[][]>(), new Distinct<number[]>()];
  const cases = report.cases.map((each, index): ListedCase => {
    const outcomeOf = (name: string, control: string) => each.controls[control]?.contracts[name]?.outcome ?? "unknown";
    const member: number[] = [];
    for (const [at, { has }] of selections.entries()) if (has(index)) member.push(at);
    return {
      id: each.id,
      family: each.family,
      steps: each.steps,
      outcomes: outcomes.placeOf(contracts.map((name) => controls.map((control) => outcomeOf(name, control)))),
      membership: memberships.placeOf(member),
      remark: remarkOn(each, headline.name),
      causes: causes.get(each.id),
      details: places[index] ?? [0, 0],
    };
  });
  const names = selections.map(({ name }) => name);
  return { controls, contracts, outcomes: outcomes.values, selections: names, memberships: memberships.values, cases };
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
    openingTag("input", { name: "runs", type: "hidden" }),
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
  const noScript = tag("noscript", {}, "The list needs JavaScript.");
  const everyRun = tag("a", { id: "every-run", href: "#runs", hidden: true }, "Show all runs");
  return [
    tag("h2", {}, "Runs"),
    tag("form", { id: "filters", role: "search", autocomplete: "off" }, filters.join("")),
    tag("p", {}, `${tag("span", { id: "case-count", role: "status", tabindex: -1 }, noScript)} ${everyRun}`),
    tag("table", { id: "case-table" }),
    tag("button", { id: "more", type: "button", hidden: true }, "Show more"),
  ].join("\n");
}
