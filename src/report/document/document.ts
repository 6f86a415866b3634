/** What a report says, as blocks that can be rendered in any format. Every text in it is plain and untrusted; each renderer escapes it. */
import type { Counts } from "../../core/contract/census.js";
import type { Outcome } from "../../core/contract/outcome.js";
import { printable } from "../../support/text.js";

/** `removed` and `added` mark what only one side of a comparison has; `gap` stands for text that is left out. */
export type Style = "strong" | "dim" | "code" | "removed" | "added" | "gap" | Outcome;

export interface Styled {
  text: string;
  style?: Style;
  /** A place in the same page, without the `#`. Only HTML shows it. */
  link?: string;
  /** The runs that this text counts. In HTML it leads to a list of exactly those. */
  runs?: Selection;
}

export interface Selection {
  /** Says what they have in common. No other selection of a page has this name. */
  name: string;
  /** Whether the run at this place in the report is one of them. */
  has: (index: number) => boolean;
}

export type Span = string | Styled;
export type Text = Span | Span[];

export interface Command {
  /** What it is for. */
  label: string;
  line: string;
}

export interface Table {
  kind: "table";
  caption?: string;
  head: string[];
  rows: Text[][];
  /** A letter for each column, l or r. Columns beyond it are like the last. */
  align?: string;
  /** Its cells are values, not prose. */
  fixedWidth?: boolean;
  /** Its last column is prose, which a terminal may break into lines. */
  wraps?: boolean;
}

export interface OutcomeChart {
  type: "outcomes";
  title: string;
  bars: ({ group: string; label: string } & Counts)[];
}

export interface LineChart {
  type: "lines";
  title: string;
  x: string;
  y: string;
  /** Each value holds until the next. */
  stepped?: boolean;
  series: { label: string; points: { x: number; y: number }[] }[];
}

export type Chart = OutcomeChart | LineChart;

export type Block =
  | Table
  | { kind: "heading"; level: 1 | 2 | 3; text: string }
  | { kind: "paragraph"; text: Text }
  | { kind: "list"; items: Text[] }
  /** Figures, each with what it counts. */
  | { kind: "counts"; rows: { count: Span; text: Text }[] }
  /** Command lines, each with what it is for. */
  | { kind: "commands"; commands: Command[] }
  /** Fixed-width text that keeps its line breaks. */
  | { kind: "code"; text: Text }
  /** Fixed-width texts to compare: side by side where there is room. */
  | { kind: "sides"; sides: { label: string; text: Text }[] }
  /** Rows of short marks, one below another. */
  | { kind: "timeline"; rows: { label: string; text: Text }[] }
  /** In HTML it can be closed, and a link can lead to its `id`. Elsewhere all of it shows. */
  | { kind: "fold"; summary: Text; blocks: Block[]; open?: boolean; id?: string }
  /** Only HTML draws it, so give its figures in a table too. */
  | { kind: "chart"; chart: Chart };

export const heading = (text: string, level: 1 | 2 | 3 = 2): Block => ({ kind: "heading", level, text });
export const paragraph = (...text: Span[]): Block => ({ kind: "paragraph", text });
export const list = (items: Text[]): Block => ({ kind: "list", items });
export const codeBlock = (text: Text): Block => ({ kind: "code", text });
export const command = (label: string, line: string): Block => ({ kind: "commands", commands: [{ label, line }] });
export const table = (head: string[], rows: Text[][], align = "l"): Table => ({ kind: "table", head, rows, align });
export const styled = (style: Style, text: string): Styled => ({ text, style });
export const code = (text: string) => styled("code", text);

export function spansOf(text: Text): Styled[] {
  return (Array.isArray(text) ? text : [text]).map((span) => (typeof span === "string" ? { text: span } : span));
}

function textsOf(block: Block): Text[] {
  if (block.kind === "paragraph") return [block.text];
  if (block.kind === "list") return block.items;
  if (block.kind === "table") return block.rows.flat();
  if (block.kind === "counts") return block.rows.flatMap(({ count, text }) => [count, text]);
  return block.kind === "fold" ? block.blocks.flatMap(textsOf) : [];
}

/** The groups of runs that these blocks count. */
export function selectionsOf(blocks: Block[]): Selection[] {
  const found = blocks.flatMap(textsOf).flatMap((text) => spansOf(text).flatMap(({ runs }) => runs ?? []));
  return [...new Map(found.map((each) => [each.name, each])).values()];
}

/** For media without colour: changes are marked as `git diff --word-diff` does. */
export function marked({ text, style }: Styled): string {
  return style === "removed" ? `[-${text}-]` : style === "added" ? `{+${text}+}` : text;
}

export function inOneLine(text: string): string {
  return text.replaceAll("\n", "\\n").replaceAll("\t", "\\t");
}

export function isRightAligned({ align = "l" }: Table, column: number): boolean {
  return (align[column] ?? align.at(-1)) === "r";
}

/** Each side on one line or more, behind its label. */
export function stacked(sides: { label: string; text: Text }[], render: (text: Text) => string): string {
  const width = Math.max(...sides.map(({ label }) => label.length)) + 2;
  const lines = sides.map(({ label, text }) => {
    return `${inOneLine(printable(label))}:`.padEnd(width) + render(text).replaceAll("\n", `\n${" ".repeat(width)}`);
  });
  return lines.join("\n");
}
