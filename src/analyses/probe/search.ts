/** Looks for continuations that tell admitted pairs apart, within a seeded budget. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import seedrandom from "seedrandom";
import { differingTables } from "../../core/contract/compare-observations.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { type JsonObject, stringifyJson } from "../../core/trace/json.js";
import { parseJson } from "../../core/trace/parse-json.js";
import type { Action } from "../../core/trace/trace.js";
import { sha256 } from "../../support/hash.js";
import { compareText } from "../../support/text.js";
import { runContinuation } from "./continuation.js";
import { type Candidate, Repertoire } from "./repertoire.js";
import type { Discovery, SearchResult } from "./result.js";
import { actionText, type Move } from "./schema.js";
import { atAction, diverges, failedAlike, observePair, type PairRun } from "./sides.js";
import { type Miss, missOf, type Subject } from "./subject.js";

interface DivergingChain {
  subject: Subject;
  /** The sides differ at its last action. */
  chain: Candidate[];
}

/** Tries chains of actions on pairs, and keeps for each tool the shortest chain after which that tool's call differs. */
class Searcher {
  spent = 0;
  readonly shortest = new Map<string, DivergingChain>();
  /** How often each tool ran, not counting the same error on both sides. */
  readonly tries = new Map<string, number>();

  constructor(private readonly budget: number) {}

  get remaining(): number {
    return this.budget - this.spent;
  }

  /** One long chain costs one restoration, where its actions alone would cost one each. */
  async explore(subject: Subject, chain: Candidate[]): Promise<Miss | undefined> {
    const both = await this.run(subject, chain);
    if ("missing" in both) return both;
    for (const [index, { tool }] of chain.entries()) {
      this.tries.set(tool, (this.tries.get(tool) ?? 0) + (failedAlike(both, index) ? 0 : 1));
      if (!diverges(atAction(both, index))) continue;
      const known = this.shortest.get(tool)?.chain.length;
      const shortened = await this.shorten(subject, chain.slice(0, index + 1), known !== undefined && known <= 2);
      if (shortened.length < (known ?? Number.POSITIVE_INFINITY))
        this.shortest.set(tool, { subject, chain: shortened });
    }
    return undefined;
  }

  /** Drops ever smaller runs of the earlier actions, as long as the last one still differs between the sides. */
  private async shorten(subject: Subject, start: Candidate[], aloneOnly: boolean): Promise<Candidate[]> {
    let chain = start;
    for (let size = chain.length - 1; size > 0; size = aloneOnly || size === 1 ? 0 : Math.ceil(size / 2)) {
      for (let from = 0; from < chain.length - 1; ) {
        const shorter = chain.toSpliced(from, Math.min(size, chain.length - 1 - from));
        if (await this.divergesAtEnd(subject, shorter)) chain = shorter;
        else from += size;
      }
    }
    return chain;
  }

  private async divergesAtEnd(subject: Subject, chain: Candidate[]): Promise<boolean> {
    if (chain.length > this.remaining) return false;
    const both = await this.run(subject, chain);
    return !("missing" in both) && diverges(atAction(both, chain.length - 1));
  }

  private run(subject: Subject, chain: Candidate[]): Promise<PairRun | Miss> {
    this.spent += chain.length;
    return observePair(subject, { repetition: 1, arm: [], actions: chain.map(({ action }) => action) });
  }
}

function moveOf(action: Action): Move {
  if (action.kind === "cell") return { cell: action.code };
  return { tool: action.tool, arguments: parseJson(action.arguments) as JsonObject };
}

/** The name ends with a hash of the content, so that a later search overwrites no other probe. */
function writeProbe(folder: string, tool: string, fields: object): string {
  const members = Object.entries(fields).map(([key, value]) => `  "${key}": ${stringifyJson(value)}`);
  const name = `repeat-${tool.replace(/\W+/g, "-").slice(0, 80)}-${sha256(members.join()).slice(0, 6)}`;
  const path = join(folder, `${name}.json`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, `{\n  "version": 1,\n  "name": "${name}",\n${members.join(",\n")}\n}\n`);
  return path;
}

/** Runs a chain as a probe of its own, and writes that into `folder`. Undefined if the sides do not differ again. */
async function confirm(
  tool: string,
  { subject, chain }: DivergingChain,
  folder: string,
): Promise<Discovery | undefined> {
  const actions = chain.map(({ action }) => action);
  const continuation = actions.map((action, index) => ({
    ...moveOf(action),
    ...(index < actions.length - 1 ? { mayFail: true } : {}),
  }));
  const program = { ...subject.program, continuation };
  const result = await runContinuation({ ...subject, program }).catch(missOf);
  const arm = "arms" in result ? result.arms[0] : undefined;
  if ("missing" in result || !arm?.diverges) return undefined;
  const description = `A continuation that ends with ${tool} and told the two sides apart.`;
  return {
    ...result,
    tool,
    continuation: actions.map(actionText),
    rowsOnly: arm.aspects.output !== "different" && arm.aspects.statuses !== "different",
    file: writeProbe(folder, tool, { description, cases: [subject.trace.id], ...program }),
  };
}

interface SearchOptions {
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
    const chain = candidates.filter(({ tool }) => searcher.shortest.get(tool)?.chain.length !== 1).slice(0, share);
    const miss = chain.length > 0 ? await searcher.explore(subject, chain) : undefined;
    if (miss) leftOut.push({ id: subject.trace.id, reason: miss.missing });
    if (miss?.unfit) pairs.admitted--;
    else if (!miss && chain.length > 0) pairs.continued++;
    onCase();
  }

  const byTool = <Value>(map: Map<string, Value>) => [...map].sort(([left], [right]) => compareText(left, right));
  const confirmed = await Promise.all(
    byTool(searcher.shortest).map(([tool, diverging]) => confirm(tool, diverging, folder)),
  );
  const found = confirmed.filter((each): each is Discovery => each !== undefined);
  const notFound = byTool(searcher.tries)
    .filter(([tool]) => !found.some((each) => each.tool === tool))
    .map(([tool, tried]) => ({ tool, tried }));
  return { budget: { seed, actions: budget, spent: searcher.spent }, pairs, found, notFound, leftOut };
}
