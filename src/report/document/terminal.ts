import CliTable from "cli-table3";
import picocolors from "picocolors";
import { printable } from "../../support/text.js";
import {
  type Block,
  inOneLine,
  isRightAligned,
  marked,
  type Style,
  type Styled,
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

const SET_APART = new Set<Block["kind"] | undefined>(["table", "counts"]);
const COLUMN_GAP = "   ";
/** Fixed, so that the same report has the same bytes in every terminal. */
const LINE_WIDTH = 110;
const NARROWEST_PROSE = 36;

const indented = (text: string) => text.replace(/^(?=.)/gm, "  ");

const widthOf = (text: Text) => spansOf(text).reduce((width, span) => width + span.text.length, 0);

/** Colour cannot show on a line break, so one that only one side has gets a sign. */
const withLineBreaksShown = ({ text, style }: Styled) =>
  style === "removed" || style === "added" ? text.replaceAll("\n", "↵\n") : text;

/** Leaves the other columns as wide as they are, and gives the last one what remains of a line. */
function wrapping({ head, rows }: Table) {
  const widths = head.map((name, column) => Math.max(name.length, ...rows.map((row) => widthOf(row[column] ?? ""))));
  const others = widths.slice(0, -1);
  const room = others.reduce((left, width) => left - width - COLUMN_GAP.length, LINE_WIDTH - 2);
  return { wordWrap: true, colWidths: [...others.map(() => null), Math.max(room, NARROWEST_PROSE)] };
}

/** Unlike picocolors' own choice, a pipe gets no colour just because CI is set. */
function stdoutHasColor(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY === true && TERM !== "dumb");
}

export function toTerminal(blocks: Block[], { color = stdoutHasColor() } = {}): string {
  function paint(text: Text, shape = inOneLine): string {
    const painted = spansOf(text).map((span) => {
      if (!color || !span.style) return shape(printable(marked(span)));
      return shape(printable(withLineBreaksShown(span))).replace(/.+/g, PAINTS[span.style]);
    });
    return painted.join("");
  }
  const verbatim = (text: Text) => paint(text, (lines) => lines);

  function grid(block: Table): string {
    const drawn = new CliTable({
      chars: { ...NO_BORDERS, middle: COLUMN_GAP },
      ...(block.wraps && wrapping(block)),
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
      case "counts": {
        const digits = block.rows.map(({ count }) => widthOf(count));
        const padding = (row: number) => " ".repeat(2 + Math.max(...digits) - (digits[row] ?? 0));
        return block.rows.map(({ count, text }, row) => `${padding(row)}${paint(count)}  ${paint(text)}`);
      }
      case "commands":
        return [
          indented(
            stacked(
              block.commands.map(({ label, line }) => ({ label, text: line })),
              verbatim,
            ),
          ),
        ];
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
    const startsGroup = block.kind === "heading" || SET_APART.has(block.kind) || SET_APART.has(before);
    return [...(before && before !== "heading" && startsGroup ? [""] : []), ...render(block)];
  });
  return `${lines.join("\n")}\n`;
}
