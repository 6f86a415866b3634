import { printable } from "../../support/text.js";
import { type Block, isRightAligned, marked, spansOf, type Table, type Text } from "./document.js";

const SPELLED: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  // After the end of a row, these would be read as its options.
  "[": "{[}",
  "]": "{]}",
  "*": "{*}",
  "…": "\\ldots{}",
  "–": "--",
  "×": "$\\times$",
  "‹": "\\textless{}",
  "›": "\\textgreater{}",
  "\n": " ",
  "\t": " ",
};

/** pdfLaTeX stops at a character that it has no glyph for, so all but Latin-1's letters are given by number. */
function escaped(text: string): string {
  return printable(text).replace(/[#$%&_{}\\~^<>|[\]*]|[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]/gu, (char) => {
    if ("#$%&_{}".includes(char)) return `\\${char}`;
    return SPELLED[char] ?? `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  });
}

function inline(text: Text): string {
  const spans = spansOf(text).map((span) => {
    const command = span.style === "code" ? "texttt" : span.style === "strong" ? "textbf" : undefined;
    return command ? `\\${command}{${escaped(span.text)}}` : escaped(marked(span));
  });
  return spans.join("");
}

function tabular(block: Table): string {
  const row = (cells: Text[]) => `    ${cells.map(inline).join(" & ")} \\\\`;
  return [
    "\\begin{table}[htbp]",
    "  \\centering",
    ...(block.caption ? [`  \\caption{${inline(block.caption)}}`] : []),
    `  \\begin{tabular}{${block.head.map((_, column) => (isRightAligned(block, column) ? "r" : "l")).join("")}}`,
    "    \\toprule",
    row(block.head),
    "    \\midrule",
    ...block.rows.map(row),
    "    \\bottomrule",
    "  \\end{tabular}",
    "\\end{table}",
  ].join("\n");
}

function render(block: Block): string[] {
  switch (block.kind) {
    case "heading":
      return [`\\${"sub".repeat(block.level - 1)}section*{${inline(block.text)}}`];
    case "paragraph":
      return [inline(block.text)];
    case "list": {
      const items = block.items.map((item) => `  \\item ${inline(item)}`);
      return items.length > 0 ? [["\\begin{itemize}", ...items, "\\end{itemize}"].join("\n")] : [];
    }
    case "table":
      return [tabular(block)];
    case "counts":
      return render({ kind: "list", items: block.rows.map(({ count, text }) => [count, " ", ...spansOf(text)]) });
    case "commands":
      return block.commands.map(({ label, line }) => `${inline(label)}: {\\ttfamily ${inline(line)}}`);
    case "code":
      return [`{\\ttfamily ${inline(block.text)}}`];
    case "sides":
      return block.sides.map(({ label, text }) => `${inline(label)}: {\\ttfamily ${inline(text)}}`);
    case "timeline":
      return block.rows.map(({ label, text }) => `${inline(label)}: ${inline(text)}`);
    case "fold":
      return [inline(block.summary), ...block.blocks.flatMap(render)];
    case "chart":
      return [];
  }
}

/** A fragment to `\input`. */
export function toLatex(blocks: Block[]): string {
  return `% Needs \\usepackage{booktabs}.\n\n${blocks.flatMap(render).join("\n\n")}\n`;
}
