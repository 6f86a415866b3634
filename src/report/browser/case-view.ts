import type { ListedCase } from "../html/page-data.js";
import type { CaseList } from "./case-list.js";
import { byId, element, linkTo } from "./dom.js";

let shown: ListedCase | undefined;

async function markupOf({ details: [chunk, item] }: ListedCase): Promise<string> {
  const { type, text } = byId<HTMLScriptElement>(`details-${chunk}`);
  const unpacked = () => {
    const bytes = Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  };
  return (JSON.parse(type === "application/json" ? text : await unpacked()) as string[])[item] ?? "";
}

function pointAt(id: string, neighbour: ListedCase | undefined): void {
  if (neighbour) byId(id).setAttribute("href", linkTo({ case: neighbour.id }));
  else byId(id).removeAttribute("href");
}

/** Shows a case, or says that the link leads to none. */
export async function showCase(wanted: ListedCase | undefined, step: string | null, list: CaseList): Promise<void> {
  const body = byId("case-body");
  const position = wanted ? list.passing.indexOf(wanted) : -1;
  byId<HTMLAnchorElement>("back").href = list.link;
  byId("position").textContent = position < 0 ? "" : `${position + 1} of ${list.passing.length}`;
  pointAt("previous", list.passing[position - 1]);
  pointAt("next", list.passing[position + 1]);
  if (!wanted || wanted !== shown) {
    shown = wanted;
    body.replaceChildren(wanted ? "" : element("p", {}, "This report has no such case."));
    const markup = wanted && (await markupOf(wanted));
    if (!markup || wanted !== shown) return;
    // The renderer that wrote this markup escaped all of the archive's text.
    body.innerHTML = markup;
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
