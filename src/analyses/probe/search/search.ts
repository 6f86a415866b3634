/** Looks for continuations that tell admitted pairs apart, within a seeded budget. */
import seedrandom from "seedrandom";
import { differingTables } from "../../../core/contract/compare-observations.js";
import type { StoredAudit } from "../../../core/store/stored-audit.js";
import { compareText } from "../../../support/text.js";
import type { Discovery, SearchResult } from "../result.js";
import type { Subject } from "../subject.js";
import { confirm } from "./discovery.js";
import { Repertoire } from "./repertoire.js";
import { Searcher } from "./searcher.js";

export interface SearchOptions {
  budget: number;
  seed: number;
  /** For the probe files that repeat what is found. */
  folder: string;
  onCase: () => void;
}

/** 2 if the audit saw the sides end with different rows, 1 if with different generators, else 0. */
function suspicion(audit: StoredAudit, { trace, program, controls }: Subject): number {
  const attempts = audit.attempts(trace.id);
  const [left, right] = program.sides.map(({ repetitionOffset }, side) =>
    attempts
      .findLast(({ control, repetition }) => control === controls[side]?.name && repetition === 1 + repetitionOffset)
      ?.evidence.snapshots.at(-1),
  );
  if (!left || !right) return 0;
  return differingTables(left.tables, right.tables).length > 0 ? 2 : left.rng !== right.rng ? 1 : 0;
}

/** One pair after the other, so that the same seed spends the budget in the same way. */
export async function runSearch(
  audit: StoredAudit,
  subjects: Subject[],
  { budget, seed, folder, onCase }: SearchOptions,
): Promise<Pick<SearchResult, "budget" | "pairs" | "found" | "notFound" | "leftOut">> {
  const random = seedrandom(String(seed));
  const repertoire = new Repertoire(audit.traces());
  const searcher = new Searcher(budget);
  const queue = subjects
    .map((subject) => ({ subject, suspicion: suspicion(audit, subject), place: random() }))
    .sort((left, right) => right.suspicion - left.suspicion || left.place - right.place);
  const leftOut: SearchResult["leftOut"] = [];
  const pairs = { admitted: queue.length, continued: 0 };

  for (const [index, { subject, suspicion }] of queue.entries()) {
    if (searcher.remaining === 0) break;
    const share = suspicion > 0 ? searcher.remaining : Math.ceil(searcher.remaining / (queue.length - index));
    const candidates = await repertoire.draw(subject, random);
    const chain = candidates.filter(({ tool }) => searcher.leads.get(tool)?.chain.length !== 1).slice(0, share);
    const miss = chain.length > 0 ? await searcher.explore(subject, chain) : undefined;
    if (miss) leftOut.push({ id: subject.trace.id, reason: miss.missing });
    if (miss?.unfit) pairs.admitted--;
    else if (!miss && chain.length > 0) pairs.continued++;
    onCase();
  }

  const byTool = <Value>(map: Map<string, Value>) => [...map].sort(([left], [right]) => compareText(left, right));
  const confirmed = await Promise.all(byTool(searcher.leads).map(([tool, lead]) => confirm(tool, lead, folder)));
  const found = confirmed.filter((each): each is Discovery => each !== undefined);
  const notFound = byTool(searcher.tries)
    .filter(([tool]) => !found.some((each) => each.tool === tool))
    .map(([tool, tried]) => ({ tool, tried }));
  return { budget: { seed, actions: budget, spent: searcher.spent }, pairs, found, notFound, leftOut };
}
