/**
 * Fits draws that pick a symbol: a character of a code, or a word from a list. Python's host shows what a draw chose
 * from. Otherwise the table from values to symbols is learned by experiment, once for each line of source.
 */
import { groupBy } from "../support/group-by.js";
import { type Cell, EARLIER_STEP_MARGIN, OWN_STEP_MARGIN, SURE_LEAD, symbolRows } from "./cells.js";
import { setUnit, sizeOf, type Unit } from "./draws.js";
import { wholeOf } from "./origins.js";
import type { Round } from "./round.js";
import type { Sample } from "./samples.js";
import { fitFromTable, type Link } from "./symbol-table.js";

/** Neighbouring cells that consecutive units of one source line made. */
interface Run {
  links: Link[];
  /** How much better attested it is than chance would make it, in bits. */
  lead: number;
  /** The symbol of each level. Absent if the host showed the options. */
  symbols?: Map<number, string>;
}

/** A source line's units in order, of which a loop takes consecutive ones. */
interface Lane {
  units: Unit[];
  /** Whether to go by the options that the host showed. A tool may still look the option up in a table. */
  isOffered: boolean;
}

function optionIn(sample: Sample, { draw }: Unit): string | undefined {
  const { value, options, shares } = sample.draw(draw.key) ?? {};
  return options?.[shares ? shares.findIndex((end) => Number(value) < end) : Number(value)];
}

/** Tools often change an option's case, or print only its first word in this field. */
const standsFor = (option: string, symbol: string) =>
  option === symbol || option.toLowerCase().split(" ")[0] === symbol.toLowerCase();

function offeredEvidence({ cell, unit }: Link): number | undefined {
  let seen = 0;
  for (const [sample, symbol] of cell.shown) {
    const option = optionIn(sample, unit);
    if (option !== undefined && !standsFor(option, symbol)) return undefined;
    if (option !== undefined && sample.move.units !== "climb" && sample.move.units !== "same") seen++;
  }
  return seen === 0 ? undefined : seen * Math.log2(unit.draw.options?.length ?? 1);
}

/** Adds a link's symbols to those of the run, and gives how many of them were known. Undefined if one disagrees. */
function learnLevels({ cell, unit }: Link, symbols: Map<number, string>): number | undefined {
  const learned = new Map(symbols);
  let [seen, known] = [0, 0];
  for (const [{ levels }, symbol] of cell.shown) {
    const level = levels.size > 0 ? levels.get(unit.name) : undefined;
    if (level === undefined) continue;
    if ((learned.get(level) ?? symbol) !== symbol) return undefined;
    seen++;
    if (learned.has(level)) known++;
    learned.set(level, symbol);
  }
  for (const [level, symbol] of learned) symbols.set(level, symbol);
  return seen > 0 ? known : undefined;
}

function runFrom(
  row: Cell[],
  lane: Lane,
  start: number,
  direction: number,
  round: Round,
): Omit<Run, "lead"> & { evidence: number } {
  const links: Link[] = [];
  const symbols = lane.isOffered ? undefined : new Map<number, string>();
  let evidence = 0;
  for (const [at, cell] of row.entries()) {
    const unit = lane.units[start + at * direction];
    if (!unit || round.isHeld(unit.name) || unit.draw.step > cell.field.target.step) break;
    const gain = symbols ? learnLevels({ cell, unit }, symbols) : offeredEvidence({ cell, unit });
    if (gain === undefined) break;
    evidence += gain;
    links.push({ cell, unit });
  }
  return { links, symbols, evidence: symbols ? evidence * Math.log2(new Set(symbols.values()).size || 1) : evidence };
}

/** Where a run may begin. */
interface Start {
  lane: Lane;
  at: number;
  unit: Unit;
}

/** The best attested run that begins at the row's first cell. */
function bestRun(row: Cell[], starts: Start[], round: Round): Run | undefined {
  const step = row[0]?.field.target.step ?? 0;
  let best: Run | undefined;
  function consider(isCandidate: (made: number) => boolean, margin: number): void {
    const candidates = starts.filter(({ unit }) => isCandidate(unit.draw.step) && !round.isHeld(unit.name));
    for (const { lane, at } of candidates) {
      for (const direction of row.length > 1 ? [1, -1] : [1]) {
        const { evidence, ...run } = runFrom(row, lane, at, direction, round);
        // One character of a hash may follow a draw by chance.
        const places = lane.isOffered
          ? 1
          : (row[0]?.field.text.length ?? 1) / Math.max(1, (run.links.at(-1)?.cell.end ?? 0) - (row[0]?.start ?? 0));
        const lead = evidence - Math.log2(candidates.length * places ** 2) - margin - (direction < 0 ? 1 : 0);
        if (lead >= 0 && lead > (best?.lead ?? -1)) best = { ...run, lead };
      }
    }
  }
  consider((made) => made === step, OWN_STEP_MARGIN);
  if ((best?.lead ?? 0) < SURE_LEAD) consider((made) => made < step, EARLIER_STEP_MARGIN);
  return best;
}

function runsIn(round: Round, lanes: Lane[]): Run[] {
  const starts = lanes.flatMap((lane) => lane.units.map((unit, at) => ({ lane, at, unit })));
  return round.openFields().flatMap((field) => {
    const runs: Run[] = [];
    for (;;) {
      const candidates = symbolRows(round, field).flatMap((row) => {
        const found: Run[] = [];
        for (
          let at = 0;
          at < row.length;
          at += found.at(-1)?.links[0]?.cell === row[at] ? (found.at(-1)?.links.length ?? 1) : 1
        ) {
          const run = bestRun(row.slice(at), starts, round);
          if (run) found.push(run);
        }
        return found;
      });
      // A word's first letter is attested as well as the word, and says less.
      const reach = ({ links }: Run) => (links.at(-1)?.cell.end ?? 0) - (links[0]?.cell.start ?? 0);
      const [run] = candidates.sort((one, other) => other.lead - one.lead || reach(other) - reach(one));
      const [first, last] = [run?.links[0], run?.links.at(-1)];
      if (!run || !first || !last) return runs;
      const bits = run.links.length * Math.log2(first.unit.draw.options?.length ?? 16);
      const { draw, byte } = first.unit;
      const size = Number(sizeOf(draw));
      const origin =
        byte === undefined ? wholeOf(draw.key) : { key: draw.key, from: byte / size, to: (byte + 1) / size };
      if (round.repeats({ ...first.cell, end: last.cell.end }, bits, origin)) return runs;
      for (const { cell, unit } of run.links) {
        round.claim(cell, "fitted");
        round.hold(unit.name);
      }
      runs.push(run);
    }
  });
}

function fitOffered(round: Round, link: Link): void {
  const { cell, unit } = link;
  const menus = round.samples.toReversed().flatMap((sample) => sample.draw(unit.draw.key) ?? []);
  for (const { options = [], shares } of menus) {
    const isLive = (at: number) => !shares || (shares[at] ?? 0) > (shares[at - 1] ?? 0);
    const exact = options.findIndex((option, at) => option === cell.wanted && isLive(at));
    const rest = cell.field.target.outline.text.slice(cell.field.start + cell.start).toLowerCase();
    const loose = options.flatMap((option, at) => (standsFor(option, cell.wanted) && isLive(at) ? [at] : []));
    const at =
      loose.find((each) => options[each]?.includes(" ") && rest.startsWith(options[each].toLowerCase())) ??
      (exact < 0 ? loose[0] : exact);
    if (at === undefined) continue;
    setUnit(round.values, unit, String(shares ? ((shares[at - 1] ?? 0) + (shares[at] ?? 1)) / 2 : at));
    return;
  }
  // Another draw may decide what this one chooses from.
  const isSettled = new Set(menus.map(({ options }) => options?.join("\n"))).size === 1;
  if (isSettled && menus.length > 1) round.claim(cell, "impossible");
}

/** `offered` chooses between the draws whose options the host showed, and the others. */
export function fitSymbols(round: Round, offered: boolean): void {
  if (!offered && !round.samples.some(({ isLevelled }) => isLevelled)) return;
  const siteOf = ({ draw }: Unit) => `${draw.where} ${draw.api} ${draw.primitive}`;
  const units = round.freeUnits().filter(({ draw }) => !offered || draw.options);
  if (units.length === 0) return;
  const runs = runsIn(
    round,
    [...groupBy(units, siteOf).values()].map((own) => ({ units: own, isOffered: offered })),
  );
  if (offered) {
    for (const link of runs.flatMap(({ links }) => links)) fitOffered(round, link);
    return;
  }
  // One line may serve several alphabets, which their levels tell apart.
  const tables: { site: string; symbols: Map<number, string>; links: Link[] }[] = [];
  for (const { links, symbols = new Map<number, string>() } of runs) {
    const site = siteOf((links[0] as Link).unit);
    const agrees = (known: Map<number, string>) =>
      [...symbols].every(([level, symbol]) => (known.get(level) ?? symbol) === symbol);
    const table = tables.find((each) => each.site === site && agrees(each.symbols));
    if (table)
      Object.assign(table, { symbols: new Map([...table.symbols, ...symbols]), links: [...table.links, ...links] });
    else tables.push({ site, symbols, links });
  }
  for (const { links } of tables) fitFromTable(round, links);
}
