/**
 * Gives the new code's draws the values that the old code's had, although an edit has added, dropped or moved some.
 * No value is ever made up for a draw that has a counterpart, so lining up cannot fit the new code to anything.
 */
import { groupBy } from "../../support/group-by.js";
import { lanesOf, type SitedDraw } from "./inputs.js";

/** For each new draw of a lane, the position of the old one that it stands for. An extra draw has none. */
type Pairing = (number | undefined)[];

/** Which pairing to use, by a lane's pattern of sites. The calls of one tool share a pattern, and so a choice. */
export type Choices = ReadonlyMap<string, number>;

export interface LineUp<Drawn> {
  /** Each new draw, with its old value or else null, followed by what only the old code drew. */
  draws: { made?: Drawn; phase: string; primitive: SitedDraw["primitive"]; value: string | null }[];
  /** The patterns that can be paired in more than one way, with the number of ways. */
  open: Map<string, number>;
}

const MOST_PAIRINGS = 12;
const LONGEST_TO_TRY_IN_FULL = 8;

const positions = (length: number) => Array.from({ length }, (_, at) => at);

function* subsets(from: number[], size: number): Generator<number[]> {
  if (size === 0) return yield [];
  for (const [at, first] of from.entries()) {
    for (const rest of subsets(from.slice(at + 1), size - 1)) yield [first, ...rest];
  }
}

/** Ways to keep `size` of `length` draws: the first, the last, those of each turn of a loop, and then any. */
function waysToKeep(length: number, size: number): number[][] {
  const all = positions(length);
  const stride = size > 0 && length % size === 0 ? length / size : 0;
  const ways = [
    all.slice(0, size),
    all.slice(length - size),
    ...positions(Math.min(stride, MOST_PAIRINGS)).map((offset) => all.filter((at) => at % stride === offset)),
    ...(length <= LONGEST_TO_TRY_IN_FULL ? subsets(all, size) : []),
    ...positions(Math.min(size, MOST_PAIRINGS)).map((at) => [...all.slice(0, at), ...all.slice(length - size + at)]),
  ];
  return [...new Map(ways.map((way) => [way.join(), way])).values()];
}

/**
 * Choosing which of two dice the new code keeps could pass it off as the old code's best of two. Nobody picks among
 * ids or times by their value, so only there is a dropped draw searched for.
 */
const isIdOrTime = (primitive: string) => /^time|^bytes:(?:[4-9]|\d\d)/.test(primitive);

function pairingsOf(olds: string[], news: string[], primitive: string): Pairing[] {
  const bySite = (sites: string[]) => groupBy(sites.keys(), (at) => sites[at]);
  const oldBySite = bySite(olds);
  const settled: Pairing = news.map(() => undefined);
  for (const [site, here] of bySite(news)) {
    const there = oldBySite.get(site);
    if (there?.length === here.length) for (const [nth, at] of here.entries()) settled[at] = there[nth];
  }
  const taken = new Set(settled);
  const oldLeft = positions(olds.length).filter((at) => !taken.has(at));
  const newLeft = positions(news.length).filter((at) => settled[at] === undefined);
  const isDropping = oldLeft.length > newLeft.length;
  const [longer, shorter] = isDropping ? [oldLeft, newLeft] : [newLeft, oldLeft];
  const pairings = waysToKeep(longer.length, shorter.length).map((kept) => {
    const pairing = [...settled];
    for (const [nth, at] of kept.entries()) {
      const [long = 0, short = 0] = [longer[at], shorter[nth]];
      pairing[isDropping ? short : long] = isDropping ? long : short;
    }
    return { pairing, agreeing: pairing.filter((old, at) => old !== undefined && olds[old] === news[at]).length };
  });
  const likeliest = pairings.sort((one, other) => other.agreeing - one.agreeing).map(({ pairing }) => pairing);
  return likeliest.slice(0, isDropping && !isIdOrTime(primitive) ? 1 : MOST_PAIRINGS);
}

/** `made` is what the new code drew in its latest attempt. */
export function lineUp<Drawn extends SitedDraw>(held: SitedDraw[], made: Drawn[], choices: Choices): LineUp<Drawn> {
  const [oldLanes, newLanes] = [lanesOf(held), lanesOf(made)];
  const result: LineUp<Drawn> = { draws: [], open: new Map() };
  for (const [key, news] of newLanes) {
    const olds: SitedDraw[] = oldLanes.get(key) ?? [];
    const { phase, primitive } = news[0];
    const [oldSites, newSites] = [olds.map(({ site }) => site), news.map(({ site }) => site)];
    const pattern = `${primitive} ${oldSites} ${newSites}`;
    const pairings = pairingsOf(oldSites, newSites, primitive);
    if (pairings.length > 1) result.open.set(pattern, pairings.length);
    const pairing = pairings[choices.get(pattern) ?? 0] ?? [];
    for (const [at, draw] of news.entries()) {
      result.draws.push({ made: draw, phase, primitive, value: olds[pairing[at] ?? -1]?.value ?? null });
    }
    // A step that failed early may draw more once an earlier step is lined up.
    result.draws.push(...olds.slice(news.length));
  }
  for (const [key, olds] of oldLanes) if (!newLanes.has(key)) result.draws.push(...olds);
  return result;
}
