import { withoutLogCommands } from "../../support/log-commands.js";
import { printable } from "../../support/text.js";
import { type Block, isRightAligned, type Style, type Styled, spansOf, type Table, type Text } from "./document.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** Text for the content or a quoted attribute of HTML or XML. What XML cannot hold at all is spelled out. */
export function escapeMarkup(text: string): string {
  const escaped = printable(text).replace(
    /[&<>"'\ufffe\uffff\p{Surrogate}]/gu,
    (char) => ENTITIES[char] ?? `\\u${char.charCodeAt(0).toString(16)}`,
  );
  // Done here, since a character reference keeps the value when the markup goes to stdout.
  return withoutLogCommands(escaped, (code) => `&#${code};`);
}

type Attributes = Record<string, string | number | boolean | undefined>;

/** The attributes are plain text. One that is undefined or false is left out. */
export function openingTag(name: string, attributes: Attributes): string {
  let opening = name;
  for (const [key, value] of Object.entries(attributes)) {
    if (value === true) opening += ` ${key}=""`;
    else if (value !== undefined && value !== false) opening += ` ${key}="${escapeMarkup(String(value))}"`;
  }
  return `<${opening}>`;
}

/** `content` is markup already. */
export function tag(name: string, attributes: Attributes, content = ""): string {
  return `${openingTag(name, attributes)}${content}</${name}>`;
}

const ELEMENTS: Partial<Record<Style, string>> = { strong: "strong", code: "code", removed: "del", added: "ins" };

/** The style sheet draws a sign for it, which is not copied with the text. */
const LINE_BREAK = '<span class="break"></span>\n';

function span({ text, style, runs, link = runs && String(new URLSearchParams({ runs: runs.name })) }: Styled): string {
  const element = style && ELEMENTS[style];
  const isChange = style === "removed" || style === "added";
  const safe = isChange ? escapeMarkup(text).replaceAll("\n", LINE_BREAK) : escapeMarkup(text);
  const content = style ? tag(element ?? "span", { class: element ? undefined : style }, safe) : safe;
  return link === undefined ? content : tag("a", { href: `#${link}` }, content);
}

const inline = (text: Text) => spansOf(text).map(span).join("");
/** A parser drops a line break that comes straight after `<pre>`. */
const verbatim = (text: Text) => tag("pre", {}, `\n${inline(text)}`);

function grid(block: Table): string {
  const kindOf = (column: number) => isRightAligned(block, column) && "number";
  const head = block.head.map((name, column) => tag(name ? "th" : "td", { class: kindOf(column) }, inline(name)));
  // A narrow screen has no room for columns, and shows each cell behind its label.
  const cell = (text: Text, column: number) =>
    tag("td", { class: kindOf(column), "data-label": block.head[column] || undefined }, inline(text));
  const parts = [
    block.caption ? tag("caption", {}, inline(block.caption)) : "",
    tag("thead", {}, tag("tr", {}, head.join(""))),
    tag("tbody", {}, block.rows.map((cells) => tag("tr", {}, cells.map(cell).join(""))).join("")),
  ];
  const whole = tag("table", { class: block.fixedWidth && "values" }, parts.join(""));
  return tag("div", { class: "scrolls" }, whole);
}

function render(block: Block): string {
  switch (block.kind) {
    case "heading":
      return tag(`h${block.level}`, {}, inline(block.text));
    case "paragraph":
      return tag("p", {}, inline(block.text));
    case "list":
      return tag("ul", {}, block.items.map((item) => tag("li", {}, inline(item))).join(""));
    case "table":
      return grid(block);
    case "counts": {
      const rows = block.rows.map(({ count, text }) =>
        tag("li", {}, `${tag("b", {}, inline(count))} ${tag("span", {}, inline(text))}`),
      );
      return tag("ul", { class: "counts" }, rows.join(""));
    }
    case "commands": {
      const rows = block.commands.map(({ label, line }) => {
        const copy = tag(
          "button",
          { type: "button", class: "copy", "aria-label": `Copy the command: ${label}` },
          "Copy",
        );
        const text = tag("pre", { tabindex: 0 }, inline(line));
        return tag("div", { class: "command" }, tag("span", {}, inline(label)) + text + copy);
      });
      return rows.join("");
    }
    case "code":
      return verbatim(block.text);
    case "sides": {
      const sides = block.sides.map(({ label, text }) => tag("div", {}, tag("b", {}, inline(label)) + verbatim(text)));
      return tag("div", { class: "sides" }, sides.join(""));
    }
    case "timeline": {
      const rows = block.rows.map(({ label, text }) => tag("div", {}, tag("b", {}, inline(label)) + inline(text)));
      return tag("div", { class: "timeline" }, rows.join(""));
    }
    case "fold": {
      const summary = tag("summary", {}, inline(block.summary));
      return tag("details", { id: block.id, open: block.open }, summary + toHtmlFragment(block.blocks));
    }
    case "chart":
      return tag(
        "figure",
        { "data-chart": JSON.stringify(block.chart) },
        tag("figcaption", {}, inline(block.chart.title)),
      );
  }
}

export function toHtmlFragment(blocks: Block[]): string {
  return blocks.map(render).join("\n");
}
