/** Shapes of values that come from the machine, which no control pins. */
import { dirname } from "node:path";
import { compareText } from "../../../support/text.js";
import type { TextDifference } from "../compare/difference.js";
import { type Hunk, isReordering, overlap, type Span, wordsOf } from "../compare/hunks.js";
import type { Shape } from "./shapes.js";

const NEAR = 40;
const before = (text: string, { start }: Span) => text.slice(Math.max(0, start - NEAR), start);
const after = (text: string, { end }: Span) => text.slice(end, end + NEAR);

const objectAddress: Shape = {
  name: "object-address",
  find(_, { text }, all) {
    const isAddress = (word: string) => /^0x[\da-f]{6,16}$/i.test(word);
    const hunks = all.filter(
      ({ left, right }) => isAddress(left.text) && isAddress(right.text) && / at $/.test(before(text, right)),
    );
    const detail = "The text holds an object's address in memory, as Python's default repr does.";
    return { hunks, description: { detail, remedy: "Give the class a __repr__, or mask the address in a contract." } };
  },
};

const TIMER = /perf_counter|monotonic|process_time|default_timer|performance\.now|hrtime|loop\(\)\.time/;
const NUMBER = /^\d+(\.\d+)?(e-\d+)?([mµun]?s)?$/;
const UNIT = /^ ?([mµun]?s|secs?|(milli|micro)?seconds?)\b/;
const MEASURED = /(took|elapsed|latency)\w*( time)?( is| was)?\W{0,5}$/i;
const MAY_BE_MEASURED = /(duration|time|seconds|_ms|Ms)\w*\W{0,5}$/;

const elapsedTime: Shape = {
  name: "elapsed-time",
  find({ usesInSource, varies }, { text }, all) {
    const isDuration = ({ left, right }: Hunk) => {
      if (!NUMBER.test(left.text) || !NUMBER.test(right.text)) return false;
      const label = before(text, right);
      const hasUnit = UNIT.test(after(text, right)) || right.text.endsWith("s");
      // A short duration may round to one value in every replay, but so does a constant that was edited.
      if (!varies) return MEASURED.test(label) && usesInSource(TIMER);
      return MEASURED.test(label) || hasUnit || MAY_BE_MEASURED.test(label);
    };
    const detail = "The value is a duration that was measured with a timer, which no control pins.";
    const remedy = "Leave the duration out of the result, or mask it in a contract.";
    return { hunks: all.filter(isDuration), description: { detail, remedy } };
  },
};

/** Where an attempt runs: in the sandbox, and outside it. */
const SCRATCH = String.raw`/scratch/(?:work|tmp)|/\S*?/samerun-scratch-[\w-]+/(?:work|tmp)`;
const escaped = (text: string) => text.replace(/[^\w/-]/g, "\\$&");
const PATH_PART = String.raw`[^\s"',]*`;

/** The hunks in a path that the archive has too, but under another folder. */
function inMovedPaths(folders: string, { text, expectation: { expected } }: TextDifference, all: Hunk[]): Hunk[] {
  const paths = text.matchAll(new RegExp(`(?<![\\w/.])(?:${folders})(?![\\w.-])(${PATH_PART})`, "g"));
  return [...paths].slice(0, 200).flatMap(({ 0: path, 1: rest = "", index }) => {
    const inPath = all.filter(({ right }) => overlap(right, { start: index, end: index + path.length }));
    const [first, last] = [inPath[0], inPath.at(-1)];
    if (!first || !last) return [];
    const lead = new RegExp(`${PATH_PART}$`).exec(
      expected.slice(Math.max(0, first.left.start - 500), first.left.start),
    )?.[0];
    const archived =
      lead +
      expected.slice(first.left.start, last.left.end) +
      new RegExp(PATH_PART).exec(expected.slice(last.left.end))?.[0];
    return /^[^\s"',/]*\/[^\s"',]*$/.test(archived) && archived.endsWith(rest) ? inPath : [];
  });
}

const workingFolder: Shape = {
  name: "working-folder",
  find({ spec }, difference, all) {
    const own = dirname(spec.file);
    const hunks = inMovedPaths(own.length > 1 ? `${SCRATCH}|${escaped(own)}` : SCRATCH, difference, all);
    const detail = "The text holds an absolute path, and the run was recorded in another folder.";
    return {
      hunks: [...new Set(hunks)],
      description: { detail, remedy: "Return a relative path, or mask the folder in a contract." },
    };
  },
};

const LISTING = /listdir|scandir|iterdir|glob\(|os\.walk|\.walk\(|[oO]pendir|readdir/;

const directoryOrder: Shape = {
  name: "directory-order",
  find({ usesInSource }, difference, all) {
    const { text } = difference;
    const hunks = difference.moved(all);
    const moved = hunks.flatMap(({ right }) => wordsOf(right.text));
    const names = wordsOf(text).filter((word) => /\.[a-z]\w{0,7}$/i.test(word));
    // Names that the replay gives in order were sorted by the code, so the disk is not to blame.
    const isSorted = names.every((name, index) => index === 0 || compareText(names[index - 1] ?? "", name) <= 0);
    if (!isReordering(hunks) || isSorted || !moved.some((word) => names.includes(word)) || !usesInSource(LISTING))
      return undefined;
    const detail =
      "The same file names come in another order, and the code lists a folder, whose order depends on the disk.";
    return { hunks, description: { detail, remedy: "Sort the listing." } };
  },
};

/** These are tried first, and also on hunks that vary with everything pinned. */
export const MACHINE_SHAPES: Shape[] = [objectAddress, elapsedTime, workingFolder, directoryOrder];
