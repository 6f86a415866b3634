import CliTable from "cli-table3";
import picocolors from "picocolors";
import { printable } from "../../support/text.js";
import {
  type Block,
  inOneLine,
  isRightAligned,
  marked,
  type Style,
  spansOf,
  stacked,
  type Table,
  type Text,
} from "./document.js";

const { bold, dim, green, red, yellow, inverse } = picocolors.createColors(true);

const PAINTS: Record<Style, (text: string) => string> = {
  strong: bold,
  dim,
  gap: dim,
  code: (text) => text,
  removed: (text) => red(inverse(text)),
  added: (text) => green(inverse(text)),
  match: green,
  difference: red,
  unknown: yellow,
};

const BORDERS = "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid";
const NO_BORDERS = Object.fromEntries(`${BORDERS} right right-mid`.split(" ").map((name) => [name, ""]));

const indented = (text: string) => text.replace(/^(?=.)/gm, "  ");

/** Unlike picocolors' own choice, a pipe gets no colour just because CI is set. */
function stdoutHasColor(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY === true && TERM !== "dumb");
}

export function toTerminal(blocks: Block[], { color = stdoutHasColor() } = {}): string {
  function paint(text: Text, shape = inOneLine): string {
    const painted = spansOf(text).map((span) => {
      if (!color || !span.style) return shape(printable(marked(span)));
      return shape(printable(span.text)).replace(/.+/g, PAINTS[span.style]);
    });
    return painted.join("");
  }
  const verbatim = (text: Text) => paint(text, (lines) => lines);

  function grid(block: Table): string {
    const drawn = new CliTable({
      chars: { ...NO_BORDERS, middle: "   " },
      style: { border: [], "padding-left": 0, "padding-right": 0 },
      colAligns: block.head.map((_, column) => (isRightAligned(block, column) ? "right" : "left")),
    });
    drawn.push(block.head.map((text) => paint({ text, style: "dim" })));
    for (const cells of block.rows) drawn.push(cells.map((cell) => paint(cell)));
    return indented(drawn.toString().replace(/ +$/gm, ""));
  }

  function render(block: Block): string[] {
    switch (block.kind) {
      case "heading":
        return [paint({ text: block.text, style: "strong" })];
      case "paragraph":
        return [paint(block.text)];
      case "list":
        return block.items.map((item) => `  - ${paint(item)}`);
      case "table":
        return [...(block.caption ? [paint(block.caption)] : []), grid(block)];
      case "code":
        return [indented(verbatim(block.text))];
      case "sides":
        return [indented(stacked(block.sides, verbatim))];
      case "timeline":
        return [indented(stacked(block.rows, verbatim)).replace(/ +$/gm, "")];
      case "fold":
        return [paint(block.summary), ...block.blocks.flatMap(render).map(indented)];
      case "chart":
        return [];
    }
  }

  const shown = blocks.filter(({ kind }) => kind !== "chart");
  const lines = shown.flatMap((block, index) => {
    const before = shown[index - 1]?.kind;
    const startsGroup = block.kind === "heading" || block.kind === "table" || before === "table";
    return [...(before && before !== "heading" && startsGroup ? [""] : []), ...render(block)];
  });
  return `${lines.join("\n")}\n`;
}
