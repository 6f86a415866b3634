/** The script of every page. scripts/bundle/page.ts bundles it, and the tsconfig.json beside it checks it. */
import type { PageData } from "../html/page-data.js";
import { CaseList, showCase } from "./cases.js";
import { drawCharts } from "./charts.js";
import { byId, linkTo } from "./dom.js";

const KEYS: Record<string, string> = { j: "next", k: "previous", Escape: "back" };

/** The address says what is shown: `#case=ID&step=N`, a section's name, or the list's filters. */
function startNavigation(data: PageData): void {
  const list = new CaseList(data);
  const byLink = new Map(data.cases.map((each) => [linkTo({ case: each.id }), each]));
  const [overview, caseView] = [byId("overview"), byId("case")];
  let left: { scroll: number; focus: Element | null } | undefined;

  function route(): void {
    const hash = location.hash.slice(1);
    const parameters = new URLSearchParams(hash);
    const id = parameters.get("case");
    if (id !== null && !overview.hidden) left = { scroll: scrollY, focus: document.activeElement };
    overview.hidden = id !== null;
    caseView.hidden = id === null;
    if (id !== null) {
      void showCase(byLink.get(linkTo({ case: id })), parameters.get("step"), list);
      return;
    }
    dispatchEvent(new Event("overview"));
    const filtered = hash.includes("=");
    if (filtered) list.follow(parameters);
    if (hash === "" && left) scrollTo(0, left.scroll);
    else document.getElementById(filtered ? "cases" : hash)?.scrollIntoView();
    if (left?.focus instanceof HTMLElement) left.focus.focus({ preventScroll: !filtered });
    left = undefined;
  }

  addEventListener("hashchange", route);
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const link = KEYS[event.key];
    if (link && overview.hidden) byId(link).click();
    if (event.key === "/" && !overview.hidden) {
      event.preventDefault();
      list.focusSearch();
    }
  });
  route();
}

byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};

drawCharts();

const data = document.getElementById("data")?.textContent;
if (data) startNavigation(JSON.parse(data) as PageData);
