/** What a diff treats as one word, and what sort of word it is. */

const DAY = String.raw`\d{4}-\d\d-\d\d`;
const TIME_OF_DAY = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?`;
const WRITTEN_DAY = String.raw`(?:[A-Z][a-z]{2}, )?\d\d? [A-Z][a-z]{2} \d{4}`;
const SLASHED_DAY = String.raw`\d\d?/\d\d?/\d{4}|\d{4}/\d\d/\d\d`;
/** As Python's `repr` writes one. */
const CONSTRUCTED = String.raw`datetime\.date(?:time)?\(\d{4}(?:, \d{1,6}){2,6}\)?`;
const TIME = `(?:(?:${DAY}|${WRITTEN_DAY}|${SLASHED_DAY})(?:[T ]${TIME_OF_DAY})?|${TIME_OF_DAY}|${CONSTRUCTED})`;
const NUMBER = String.raw`\d+(?:\.\d+)*`;
/** Parts joined by hyphens, with a digit among them, as in a UUID or `ORD-7f3a`. */
const JOINED_ID = String.raw`(?=[\w-]{0,40}\d)\w{1,40}(?:-\w{1,40}){1,8}`;
const PLACEHOLDER = String.raw`‹[^‹›\n]{1,40}›`;
const LETTER = String.raw`[\p{L}\p{N}_]`;

/** A placeholder, a time, an id, a number, a word, a run of blanks, or any one character. */
const WORDS = new RegExp(`${PLACEHOLDER}|(?:${TIME}|${JOINED_ID}|${NUMBER})(?!${LETTER})|${LETTER}+|[ \\t]+|.`, "gsu");

export const wordsOf = (text: string): string[] => text.match(WORDS) ?? [];

const SORTS = {
  time: new RegExp(`^${TIME}$`),
  secret: /^‹(?:token|password) /,
  number: new RegExp(`^-?${NUMBER}$`),
  id: /^(?=[\w-]*\d)[\w-]{6,100}$/,
  word: /^\p{L}{1,100}$/u,
};

export type WordSort = keyof typeof SORTS;

/** The sort of which both texts are one word, if there is one. */
export function sharedSort(left: string, right: string): WordSort | undefined {
  return (Object.keys(SORTS) as WordSort[]).find((sort) => SORTS[sort].test(left) && SORTS[sort].test(right));
}
