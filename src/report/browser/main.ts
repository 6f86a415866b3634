/** The script of every page. scripts/bundle/page.ts bundles it, and the tsconfig.json beside it checks it. */
import type { ListedCase, PageData } from "../html/page-data.js";
import { CaseList, showCase } from "./cases.js";
import { drawCharts } from "./charts.js";
import { enableCopying } from "./commands.js";
import { byId, linkTo } from "./dom.js";

const KEYS: Record<string, string> = { j: "next", k: "previous", Escape: "back" };

/** The address alone says what is shown: a section's name, or the list's filters and perhaps `case=ID&step=N`. */
function startNavigation(data: PageData): void {
  const list = new CaseList(data);
  const byLink = new Map(data.cases.map((each) => [linkTo({ case: each.id }), each]));
  const [overview, caseView] = [byId("overview"), byId("case")];
  const title = document.title;
  /** Where the reader was before a case was opened, and the case that is open. */
  let left: { hash: string; scroll: number; focus: Element | null } | undefined;
  let open: ListedCase | undefined;

  function showOverview(hash: string): void {
    dispatchEvent(new Event("overview"));
    const isFiltered = hash.includes("=");
    if (isFiltered) history.replaceState(null, "", list.link);
    const section = document.getElementById(isFiltered ? "runs" : hash);
    const isList = section?.id === "runs";
    if (left?.hash === hash && !(isList && open)) {
      scrollTo(0, left.scroll);
      if (left.focus instanceof HTMLElement) left.focus.focus({ preventScroll: true });
    } else {
      section?.scrollIntoView();
      section?.focus({ preventScroll: true });
      if (isList && open) list.focusRow(list.passing.indexOf(open));
    }
    [left, open] = [undefined, undefined];
  }

  function route(from = ""): void {
    const hash = location.hash.slice(1);
    const parameters = new URLSearchParams(hash);
    const [id, step] = [parameters.get("case"), parameters.get("step")];
    if (id !== null && !overview.hidden) left = { hash: from, scroll: scrollY, focus: document.activeElement };
    list.follow(parameters);
    overview.hidden = id !== null;
    caseView.hidden = id === null;
    document.title = id === null ? title : `${id} · ${title}`;
    if (id === null) showOverview(hash);
    else {
      history.replaceState(null, "", list.linkToCase(id, step));
      open = byLink.get(linkTo({ case: id }));
      void showCase(open, step, list);
    }
  }

  addEventListener("hashchange", ({ oldURL }) => route(new URL(oldURL).hash.slice(1)));
  // A link to the present address changes nothing, yet the reader may have scrolled away from what it names.
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")?.href === location.href) route();
  });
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
enableCopying();

const data = document.getElementById("data")?.textContent;
if (data) startNavigation(JSON.parse(data) as PageData);
