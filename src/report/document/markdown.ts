import { printable } from "../../support/text.js";
import { type Block, inOneLine, isRightAligned, marked, type Styled, spansOf, stacked, type Text } from "./document.js";

/** Inline markup, what would become a link, and what would begin a block. An underscore inside a word is harmless. */
const MARKUP = /[\\`*[\]<>|#~&$@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|^[-+=]|[.)](?<=^\d+.)(?= |$)/gi;

const escaped = (text: string) => text.replace(MARKUP, "\\$&");

function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

function span(each: Styled): string {
  const text = inOneLine(printable(marked(each)));
  if (each.style === "strong") return `**${escaped(text.trim())}**`;
  // Renderers disagree about a bar inside code inside a table.
  if (each.style !== "code" || text.includes("|") || text.trim() === "") return escaped(text);
  const [fence, padding] = [fenceFor(text, 1), /^[` ]|[` ]$/.test(text) ? " " : ""];
  return fence + padding + text + padding + fence;
}

const inline = (text: Text) => spansOf(text).map(span).join("").replace(/^ +/, "&#32;");
const verbatim = (text: Text) => printable(spansOf(text).map(marked).join(""));
const fenced = (text: string) => [`${fenceFor(text, 3)}text`, text, fenceFor(text, 3)].join("\n");
const row = (cells: string[]) => `| ${cells.join(" | ")} |`;

function render(block: Block): string[] {
  switch (block.kind) {
    case "heading":
      return [`${"#".repeat(block.level)} ${inline(block.text)}`];
    case "paragraph":
      return [inline(block.text)];
    case "list":
      return block.items.length > 0 ? [block.items.map((item) => `- ${inline(item)}`).join("\n")] : [];
    case "table": {
      const rule = block.head.map((_, column) => (isRightAligned(block, column) ? "--:" : "---"));
      const rows = [block.head.map(inline), rule, ...block.rows.map((cells) => cells.map(inline))];
      return [...(block.caption ? [inline(block.caption)] : []), rows.map(row).join("\n")];
    }
    case "counts":
      // Another bullet than a list's, or a list that follows would join it.
      return [block.rows.map(({ count, text }) => `* **${inline(count)}** ${inline(text)}`).join("\n")];
    case "commands":
      return block.commands.flatMap(({ label, line }) => [inline(`${label}:`), fenced(verbatim(line))]);
    case "code":
      return [fenced(verbatim(block.text))];
    case "sides":
      return [fenced(stacked(block.sides, verbatim))];
    case "timeline":
      return [fenced(stacked(block.rows, verbatim))];
    case "fold":
      return [inline(block.summary), ...block.blocks.flatMap(render)];
    case "chart":
      return [];
  }
}

export function toMarkdown(blocks: Block[]): string {
  return `${blocks.flatMap(render).join("\n\n")}\n`;
}
