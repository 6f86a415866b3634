import type { ProbeResult } from "../../analyses/probe/result.js";
import { probeView } from "../../analyses/probe/view.js";
import type { Outcome } from "../../core/contract/outcome.js";
import { type Block, codeBlock, heading, paragraph, styled, table } from "../document/document.js";

const STYLES = new Map<string, Outcome>([
  ["equal", "match"],
  ["match", "match"],
  ["different", "difference"],
  ["difference", "difference"],
  ["unknown", "unknown"],
]);

function cell(text: string) {
  const style = STYLES.get(text);
  return style ? styled(style, text) : text;
}

/** For a result that is redacted already. */
export function probeSection(redacted: ProbeResult): Block[] {
  const { title, description, sections, sentences } = probeView(redacted);
  return [
    heading(title),
    paragraph(description),
    ...sections.flatMap(({ caption, table: matrix, lines }) => [
      matrix
        ? {
            ...table(
              matrix.head,
              matrix.rows.map((row) => row.map(cell)),
            ),
            caption,
          }
        : paragraph(caption),
      ...(lines.length > 0 ? [codeBlock(lines.join("\n"))] : []),
    ]),
    ...sentences.map((sentence) => paragraph(sentence)),
  ];
}
