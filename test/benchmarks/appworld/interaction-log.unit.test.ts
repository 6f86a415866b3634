import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Interaction, parseInteractionLog } from "../../../src/plugins/appworld/interaction-log.js";
import { header, writeLog } from "./write-log.js";

const SEPARATOR = "\n```\n\n```\n";
const boundary = (number: number) => `\n\`\`\`\n\n\n${header(number)}\`\`\`python\n`;
const plain = (count: number) => Array.from({ length: count }, (_, at) => ({ code: `c${at}`, output: `o${at}` }));

/** Pieces of the log's own syntax, and the characters that AppWorld's reader loses. */
const pieces = ["\n", "\n\n", "```", "\n```", "\n```\n", "```python\n", "-".repeat(76), header(9), "  ", "\r", "\r\n"];
const textOf = (...more: string[]) =>
  fc
    .array(
      fc.oneof(fc.constantFrom(...pieces, "\f", "\u2028", ...more), fc.string({ unit: "grapheme", maxLength: 3 })),
      {
        maxLength: 6,
      },
    )
    .map((parts) => parts.join(""));
const logsOf = (text: fc.Arbitrary<string>) =>
  fc.array(fc.record({ code: text, output: text }, { noNullPrototype: true }), { minLength: 1, maxLength: 4 });

function splitsOnce({ code, output }: Interaction): boolean {
  const entry = code + SEPARATOR + output;
  return entry.indexOf(SEPARATOR) === entry.lastIndexOf(SEPARATOR);
}

describe("environment_io.md", () => {
  it("is read back exactly, up to the first entry that splits in two ways, with LF or CRLF", () => {
    fc.assert(
      fc.property(logsOf(textOf(SEPARATOR, boundary(9))), fc.boolean(), (written, windows) => {
        const text = writeLog(written);
        const { interactions, problem } = parseInteractionLog(windows ? text.replaceAll("\n", "\r\n") : text);
        const ambiguous = written.findIndex((entry) => !splitsOnce(entry));
        expect(interactions).toEqual(ambiguous < 0 ? written : written.slice(0, ambiguous));
        expect(problem).toBe(
          ambiguous < 0 ? undefined : `interaction ${ambiguous + 1} can be split into code and output in two ways`,
        );
      }),
      { numRuns: 5000 },
    );
  });

  it("is never misread when cells hold the headers of entries that exist", () => {
    fc.assert(
      fc.property(logsOf(textOf(SEPARATOR, boundary(2), boundary(3))), (start) => {
        const written = [...start, ...plain(2)];
        const { interactions, problem } = parseInteractionLog(writeLog(written));
        expect(interactions).toEqual(problem ? written.slice(0, interactions.length) : written);
      }),
      { numRuns: 5000 },
    );
  });

  it("gives only whole entries when it is cut anywhere", () => {
    const written = plain(3);
    const text = writeLog(written);
    for (let length = 0; length < text.length; length++) {
      const cut = text.slice(0, length);
      const { interactions, problem } = parseInteractionLog(cut);
      expect(interactions).toEqual(written.slice(0, interactions.length));
      expect(problem === undefined).toBe(interactions.length > 0 && cut.trim() === writeLog(interactions).trim());
    }
  });

  it("stops at a missing entry", () => {
    expect(parseInteractionLog(writeLog(plain(3), ["1", "2", "4"]))).toMatchObject({ interactions: plain(1) });
    expect(parseInteractionLog(writeLog(plain(1), ["2"])).problem).toMatch(/does not start with/);
  });

  it("takes the older header and the numbers of a batch", () => {
    const numbers = ["1", ...Array.from({ length: 11 }, (_, at) => `2.${at + 1}`), "3"];
    const text = writeLog(plain(13), numbers).replaceAll("### Environment Interaction", "## Execution");
    expect(parseInteractionLog(text)).toEqual({ interactions: plain(13) });
  });

  it("reads a long log, and one that is mostly blank", () => {
    expect(parseInteractionLog(writeLog(plain(50_000))).interactions).toHaveLength(50_000);
    expect(parseInteractionLog(`${" ".repeat(2_000_000)}x`).problem).toMatch(/does not start with/);
  });
});
