import { OUTCOMES } from "../../core/contract/outcome.js";
import { escapeMarkup, openingTag, tag } from "../document/html.js";
import { type CaseSummary, firstDifference } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { nameOf } from "../sections/differences.js";
import { excerpt } from "../text/word-diff.js";
import type { ListedCase, PageData } from "./page-data.js";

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
    if (difference) return nameOf(difference) + (difference.step === undefined ? "" : `, step ${difference.step}`);
    return result?.outcome === "unknown" ? excerpt(`${result.kind}: ${result.reason}`, REMARK_LENGTH) : [];
  });
  return [...new Set(remarks)].join("; ") || undefined;
}

/** `places` are in the order of the report's cases. */
export function pageData(report: Report, places: ListedCase["details"][]): PageData {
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
export function caseListMarkup(report: Report): string {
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
