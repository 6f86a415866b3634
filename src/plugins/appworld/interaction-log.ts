/** Reads `environment_io.md`. Nothing in it is escaped, so an entry ends only where the next one's whole header starts. */

import { checkLimit } from "../../plugin.js";

export interface Interaction {
  code: string;
  output: string;
}

export interface InteractionLog {
  /** Those before the first problem. */
  interactions: Interaction[];
  /** Why the rest cannot be known. */
  problem?: string;
}

const HEADER = String.raw`#+ (?:Environment Interaction|Execution) (\d+(?:\.\d+)?)\n-{76}\n\x60{3}python\n`;
const FIRST_HEADER = new RegExp(String.raw`^\s*${HEADER}`);
/** A lookahead, since one may overlap the next. */
const BOUNDARY = new RegExp(String.raw`(?=(\n\x60{3}\n\n\n${HEADER}))`, "g");
/** The opening fence of a header that was cut looks like a closing one. */
const CUT_IN_HEADER = /\n```\n\n\n#+ [\w .]+\n-{76}\n```$/;
const SEPARATOR = "\n```\n\n```\n";
const FENCE = "\n```";

interface Boundary {
  number: string;
  start: number;
  end: number;
}

/** Windows writes every LF as CRLF. Any other CR was printed by a cell, and stays. */
function withPlainNewlines(text: string): string {
  return /^[^\n]*\r\n/.test(text.trimStart()) ? text.replaceAll("\r\n", "\n") : text;
}

function boundariesByNumber(text: string): Map<string, Boundary[]> {
  const found = new Map<string, Boundary[]>();
  for (const { 1: whole = "", 2: number = "", index } of text.matchAll(BOUNDARY)) {
    const places = found.get(number) ?? [];
    places.push({ number, start: index, end: index + whole.length });
    found.set(number, places);
  }
  return found;
}

/** The places from `start` on where the entry after `number` may begin. A batch numbers its cells 3.1 to 3.10 and on. */
function nextEntries(boundaries: Map<string, Boundary[]>, number: string, start: number): Boundary[] {
  const [whole = 0, part] = number.split(".").map(Number);
  const placesOf = (label: string) => (boundaries.get(label) ?? []).filter((place) => place.start >= start);
  const inBatch = part === undefined ? [] : placesOf(`${whole}.${part + 1}`);
  return inBatch.length ? inBatch : [...placesOf(`${whole + 1}`), ...placesOf(`${whole + 1}.1`)];
}

export function parseInteractionLog(raw: string): InteractionLog {
  const text = withPlainNewlines(raw);
  const interactions: Interaction[] = [];
  if (!text.trim()) return { interactions, problem: "it is empty" };
  const first = FIRST_HEADER.exec(text);
  if (!first || (first[1] !== "1" && first[1] !== "1.1")) {
    return { interactions, problem: "it does not start with AppWorld's header; were its spaces or line ends changed?" };
  }
  const boundaries = boundariesByNumber(text);
  const trimmed = text.trimEnd();
  for (let number: string = first[1], start = first[0].length; ; ) {
    const stop = (why: string) => ({ interactions, problem: `interaction ${number} ${why}` });
    const [next, another] = nextEntries(boundaries, number, start);
    if (another) return stop("can end in two places, because a cell holds the header of the next one");
    if (!next && (!trimmed.endsWith(FENCE) || CUT_IN_HEADER.test(trimmed.slice(-200)))) return stop("is cut short");
    const entry = text.slice(start, next ? next.start : trimmed.length - FENCE.length);
    const split = entry.indexOf(SEPARATOR);
    if (split < 0) return stop("has no output block");
    if (split !== entry.lastIndexOf(SEPARATOR)) return stop("can be split into code and output in two ways");
    checkLimit("steps", interactions.length + 1, "the run is over");
    interactions.push({ code: entry.slice(0, split), output: entry.slice(split + SEPARATOR.length) });
    if (!next) return { interactions };
    [number, start] = [next.number, next.end];
  }
}
