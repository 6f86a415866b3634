import type { Outcome } from "../../core/contract/outcome.js";
import type { ListedCase, PageData } from "../html/page-data.js";
import { byId, element, linkTo } from "./dom.js";

const FIRST_ROWS = 15;
const MORE_ROWS = 200;
const GRAVITY: Record<Outcome, number> = { match: 0, unknown: 1, difference: 2 };

/** The cases that pass the filters, those that differ first. */
export class CaseList {
  passing: ListedCase[] = [];
  private rows = FIRST_ROWS;
  private readonly form = byId<HTMLFormElement>("filters");

  constructor(private readonly data: PageData) {
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.oninput = () => {
      history.replaceState(null, "", this.link);
      this.update();
    };
    byId("more").onclick = () => {
      const firstNew = this.rows;
      this.rows += MORE_ROWS;
      this.draw();
      this.focusRow(firstNew);
    };
    this.update();
  }

  /** Leads to the list as it is filtered now. */
  get link(): string {
    return Object.keys(this.filters).length > 0 ? linkTo(this.filters) : "#runs";
  }

  /** Leads to a case. It carries the filters, so that Next and Back are the same after a reload. */
  linkToCase(id: string, step?: string | null): string {
    return linkTo({ case: id, ...(step ? { step } : {}), ...this.filters });
  }

  /** Sets the filters that an address names, and clears the others. A value that this page lacks is left out. */
  follow(parameters: URLSearchParams): void {
    const before = this.link;
    for (const field of this.form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]")) {
      field.value = parameters.get(field.name) ?? "";
      if (field instanceof HTMLSelectElement && field.selectedIndex < 0) field.selectedIndex = 0;
      if (field.name === "runs" && !this.data.selections.includes(field.value)) field.value = "";
    }
    if (this.link !== before) this.update();
  }

  focusSearch(): void {
    this.form.querySelector<HTMLElement>("[type=search]")?.focus();
  }

  /** Moves the keyboard's focus to a case's row, if that is shown. */
  focusRow(index: number): void {
    byId("case-table").querySelectorAll("a")[index]?.focus();
  }

  /** Those that are not at their default. */
  private get filters(): Record<string, string> {
    const isSet = (name: string, value: string) => value && !(name === "contract" && value === this.data.contracts[0]);
    const all = [...new FormData(this.form)].map(([name, value]): [string, string] => [name, String(value)]);
    return Object.fromEntries(all.filter(([name, value]) => isSet(name, value)));
  }

  /** For each distinct set of outcomes, those under the chosen contract. */
  private outcomes(): Outcome[][] {
    const contract = Math.max(0, this.data.contracts.indexOf(this.filters.contract ?? ""));
    return this.data.outcomes.map((byContract) => byContract[contract] ?? []);
  }

  private update(): void {
    const { search = "", control, outcome, cause, family, runs } = this.filters;
    const selection = this.data.selections.indexOf(runs ?? "");
    const selected = this.data.memberships.map((member) => !runs || member.includes(selection));
    const words = search.toLowerCase().split(/\s+/);
    const seen = this.outcomes().map((all) => all.filter((_, at) => !control || this.data.controls[at] === control));
    const gravity = seen.map((outcomes) => Math.max(...outcomes.map((each) => GRAVITY[each])));
    this.passing = this.data.cases
      .filter((each) => {
        if (!selected[each.membership]) return false;
        if (outcome && !seen[each.outcomes]?.includes(outcome as Outcome)) return false;
        if ((family && each.family !== family) || (cause && !each.causes?.includes(cause))) return false;
        const text = [each.id, each.family, each.remark, each.causes].join(" ").toLowerCase();
        return words.every((word) => text.includes(word));
      })
      .sort((left, right) => (gravity[right.outcomes] ?? 0) - (gravity[left.outcomes] ?? 0));
    this.rows = FIRST_ROWS;
    this.draw();
  }

  private draw(): void {
    const { controls, cases } = this.data;
    const outcomes = this.outcomes();
    const rows = this.passing.slice(0, this.rows).map((each) => {
      const cells = [
        element("a", { href: this.linkToCase(each.id) }, element("code", {}, each.id)),
        ...(outcomes[each.outcomes] ?? []).map((outcome, at) =>
          element("span", { className: `pill ${outcome}`, title: controls[at] ?? "" }, outcome),
        ),
        String(each.steps),
        [each.remark, each.causes?.join(", ")].filter(Boolean).join(": "),
      ];
      return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
    });
    const head = ["run", ...controls, "steps", "first difference"].map((name) => element("th", {}, name));
    byId("case-table").replaceChildren(element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...rows));
    const cut = rows.length < this.passing.length;
    const { runs } = this.filters;
    const which = runs ? `: the runs ${runs}` : " runs";
    byId("case-count").textContent =
      `${this.passing.length} of ${cases.length}${which}.${cut ? ` The first ${rows.length} are shown.` : ""}`;
    byId("every-run").hidden = this.link === "#runs";
    byId("more").hidden = !cut;
  }
}

let shown: ListedCase | undefined;

async function markupOf({ details: [chunk, item] }: ListedCase): Promise<string> {
  const { type, text } = byId<HTMLScriptElement>(`details-${chunk}`);
  const unpacked = () => {
    const bytes = Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  };
  return (JSON.parse(type === "application/json" ? text : await unpacked()) as string[])[item] ?? "";
}

function pointAt(id: string, neighbour: ListedCase | undefined, list: CaseList): void {
  if (neighbour) byId(id).setAttribute("href", list.linkToCase(neighbour.id));
  else byId(id).removeAttribute("href");
}

/** Shows a case, or says that the link leads to none. */
export async function showCase(wanted: ListedCase | undefined, step: string | null, list: CaseList): Promise<void> {
  const body = byId("case-body");
  const position = wanted ? list.passing.indexOf(wanted) : -1;
  byId<HTMLAnchorElement>("back").href = list.link;
  byId("position").textContent = position < 0 ? "" : `${position + 1} of ${list.passing.length}`;
  pointAt("previous", list.passing[position - 1], list);
  pointAt("next", list.passing[position + 1], list);
  if (!wanted || wanted !== shown) {
    shown = wanted;
    body.replaceChildren(wanted ? "" : element("h1", {}, "This report has no such run."));
    const markup = wanted && (await markupOf(wanted));
    if (!markup || wanted !== shown) return;
    // The renderer that wrote this markup escaped all of the archive's text.
    body.innerHTML = markup;
  }
  for (const link of body.querySelectorAll("a")) {
    const parameters = new URLSearchParams(link.hash.slice(1));
    link.href = list.linkToCase(parameters.get("case") ?? "", parameters.get("step"));
  }
  const fold = document.getElementById(`step-${step}`);
  if (fold instanceof HTMLDetailsElement) {
    fold.open = true;
    fold.querySelector("summary")?.focus();
    fold.scrollIntoView();
  } else {
    body.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}
