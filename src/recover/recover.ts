/** Control R's search: finds a tape under which an environment gives a run's archive back. */
import seedrandom from "seedrandom";
import { CONTROLS, conditionsFor } from "../core/control.js";
import type { Evidence } from "../core/environment/evidence.js";
import type { Conditions } from "../core/environment/protocol.js";
import type { Recovery, RenamedId, Renaming } from "../core/environment/tape.js";
import { firstGap } from "../core/trace/gap.js";
import type { Trace } from "../core/trace/trace.js";
import { numberCells, partsOfNumbers, radixCells } from "./cells.js";
import { Certainty } from "./certainty.js";
import { findTimes, fitClock, isLegalClock, readsOf, runClockFreely } from "./clock/clock.js";
import { SECOND } from "./clock/formats.js";
import { findShift, MOST_SHIFTS, missedNumbers } from "./clock/shift.js";
import type { ClockRules } from "./clock/timeline.js";
import { fitDigits } from "./digits.js";
import { type DrawValues, isBytes, isInteger, isTime, type PlacedDraw, sizeOf, tapeOf } from "./draws.js";
import { DECIMAL_DIGITS, ENCODINGS } from "./encodings.js";
import type { Levels } from "./levels.js";
import { holdsFitted, type Move, moveAt, OPENING, type Pace, PLAIN_PACE, randomPace, tellingPace } from "./moves.js";
import { fitNumbers } from "./numbers.js";
import { opaqueIds } from "./opaque-ids.js";
import { Origins } from "./origins.js";
import { Round } from "./round.js";
import { nearest, Sample } from "./samples.js";
import { guessSecrets } from "./secrets.js";
import { SeedFinder } from "./set-order.js";
import { fitShuffles } from "./shuffles.js";
import { fitSymbols } from "./symbols.js";
import { type Target, targetsOf } from "./targets.js";
import { bestValues, varyFreeUnits } from "./vary.js";

/** A search gives up after this many attempts, or after so many in a row that came no nearer. */
export const MOST_ATTEMPTS = 200;
const PATIENCE = 60;
/** A fingerprint or a verdict never says that an attempt came nearer, so it gets fewer. */
const PATIENCE_WITHOUT_FIELDS = 20;
const MOST_CENSORED = 3;
const MOST_GUESSES = 12;

/** Makes one attempt, which never counts. */
export type Replay = (conditions: Conditions, renaming: Renaming) => Promise<Evidence>;

export interface RecoverOptions {
  /** In seconds. */
  stepTimeout: number;
  /** The environment runs on Python, whose sets depend on a hash seed. */
  hasHashSeed: boolean;
}

/** What the attempts that count are to run from, and what the search has to say of it. */
export interface Fit {
  conditions: Conditions;
  recovery: Recovery;
}

function hasEqualWideDraws(draws: PlacedDraw[]): boolean {
  const wide = draws.filter(
    (draw) => (isBytes(draw) && sizeOf(draw) >= 8n) || (isInteger(draw) && sizeOf(draw) >= 2n ** 64n),
  );
  return new Set(wide.map(({ primitive, value }) => `${primitive} ${value}`)).size < wide.length;
}

class Search {
  private readonly targets: Target[];
  private readonly rules: ClockRules;
  private readonly samples: Sample[] = [];
  /** The samples whose draws the world could have given, each with the ids that it renamed. */
  private readonly legal = new Map<Sample, RenamedId[]>();
  private readonly random = seedrandom("recover");
  private readonly seeds = new SeedFinder();
  private readonly origins = new Origins();
  private pinned: Conditions;
  private ids: RenamedId[] = [];
  /** The targets for which the whole run was moved in time already. */
  private readonly shiftedFor = new Set<Target>();

  /** How many turns needed no attempt, and how many had passed when one last came nearer. */
  private skipped = 0;
  private lastGain: number;

  constructor(
    private readonly trace: Trace,
    private readonly replay: Replay,
    private readonly options: RecoverOptions,
    /** Draws that only an argument shows. An earlier search of this run found them, and they stay as they are. */
    private readonly secrets: DrawValues = new Map(),
    private attempts = 0,
  ) {
    this.lastGain = attempts;
    this.targets = targetsOf(trace);
    this.rules = { steps: trace.steps, stepTimeout: BigInt(Math.round(options.stepTimeout * 1e9)) };
    this.pinned = conditionsFor(CONTROLS.H, trace.settings, 1);
  }

  async run(): Promise<Fit> {
    await this.open();
    for (let turn = 1, isSeeking = false; ; turn += isSeeking ? 0 : 1) {
      const best = this.best();
      const isCensored = ({ evidence }: Sample) => evidence.ending !== "complete";
      if (best && best.misses.size === 0) return this.result(best);
      if (best && turn >= OPENING.length && !isSeeking && (await this.shiftClock(best))) continue;
      const round = new Round(
        this.samples,
        this.targets,
        bestValues(this.samples, this.targets),
        this.origins,
        (draw) => this.isFree(draw) && !this.secrets.has(draw.key),
      );
      // While a solver explores, the other experiments wait.
      const move: Move = isSeeking ? { units: "climb" } : moveAt(turn);
      const pace = this.paceFor(move, turn);
      if (best && move.withoutSolvers && this.attempts < MOST_ATTEMPTS) {
        for (const { key, value } of best.draws.filter(isTime)) round.values.set(key, value);
        await this.makeMove(round, move, best.pace, best.evidence.conditions.timezone ?? "UTC");
        continue;
      }
      const zone = this.fit(round, move, pace);
      const isSpent = this.attempts >= MOST_ATTEMPTS || this.samples.filter(isCensored).length >= MOST_CENSORED;
      if (best && (isSpent || turn >= OPENING.length)) {
        const certainty = new Certainty(round, best);
        const unsure = [...best.misses].filter(
          (target) => this.samples.filter(isCensored).length >= MOST_CENSORED || !certainty.differs(target),
        );
        if (isSpent || this.isDone(best, unsure, round)) {
          const secrets = await this.findSecret(round, best);
          // With the secret right, later steps take other paths, of which the samples so far say nothing.
          if (secrets) return new Search(this.trace, this.replay, this.options, secrets, this.attempts).run();
          return this.result(best, unsure);
        }
      }
      if (!best && isSpent) return this.result(undefined);
      await this.makeMove(round, move, pace, zone);
      isSeeking = round.isSeeking && holdsFitted(move) && move.units !== "same";
    }
  }

  /** Moves the whole run in time, if that brings back a number in the first step that differs. Says whether it did. */
  private async shiftClock(best: Sample): Promise<boolean> {
    const [first] = best.misses;
    if (!first || this.shiftedFor.has(first) || this.attempts > MOST_ATTEMPTS - MOST_SHIFTS) return false;
    this.shiftedFor.add(first);
    const [free, fields] = [best.draws.filter(this.isFree), missedNumbers(best, first)];
    if (fields.length === 0 || !free.some((draw) => isTime(draw) && draw.step <= first.step)) return false;
    const found = await findShift(fields, (shift) => {
      const values = free.map(
        (draw) => [draw.key, isTime(draw) ? `${BigInt(draw.value) + shift}` : draw.value] as const,
      );
      const conditions = { ...best.evidence.conditions, tape: tapeOf(new Map(values)) };
      return this.sample(conditions, { units: "climb" }, { ...best.pace, start: best.pace.start + shift });
    });
    if (!found || nearest([found.sample, best], this.targets) === best) return false;
    this.keep(found.sample);
    return true;
  }

  /** The secrets so far and one more, if that brings the first step that differs nearer to the archive. */
  private async findSecret(round: Round, best: Sample): Promise<DrawValues | undefined> {
    const [first] = best.misses;
    if (!first) return undefined;
    const unshown = [...new Set(round.freeUnits().map(({ draw }) => draw))];
    const drawn = best.draws.filter(this.isFree).map(({ key, value }) => [key, value] as const);
    for (const guess of guessSecrets(this.trace, first.step, unshown).slice(0, MOST_GUESSES)) {
      if (this.attempts >= MOST_ATTEMPTS - 1) break;
      const conditions = { ...best.evidence.conditions, tape: tapeOf(new Map([...drawn, ...guess])) };
      const sample = await this.sample(conditions, best.move, best.pace);
      if (
        sample.score(first) > best.score(first) &&
        !this.samples.some((each) => each.textAt(first) === sample.textAt(first))
      )
        return new Map([...this.secrets, ...guess]);
    }
    return undefined;
  }

  /** What a run declares is not searched for. */
  private readonly isFree = ({ source }: PlacedDraw) =>
    source === "entropy" || this.trace.settings[source === "rng" ? "seed" : "clock"] === undefined;

  /** The first attempt gives each step a time of its own, and draws as under H. */
  private async open(): Promise<void> {
    const pace = tellingPace(0, SECOND);
    const values: DrawValues = new Map(this.secrets);
    let time = pace.start;
    for (let phase = 0; phase <= this.trace.steps.length && this.trace.settings.clock === undefined; phase++) {
      time += pace.gapBefore(String(phase), true);
      values.set(`${phase} time 0`, String(time));
    }
    const move: Move = { units: "random", freeClock: SECOND };
    const first = await this.attempt({ ...this.pinned, tape: tapeOf(values) }, move, pace);
    if (first.misses.size === 0 || first.draws.every((draw) => this.isFree(draw) || draw.source !== "rng")) return;
    // A declared seed may have been set again before every step.
    const reseeded = await this.attempt({ ...first.evidence.conditions, reseedEachStep: true }, move, pace);
    const kept = nearest([reseeded, first], this.targets);
    this.pinned = { ...this.pinned, reseedEachStep: kept === reseeded };
    this.samples.splice(0, 2, kept);
    this.legal.delete(kept === first ? reseeded : first);
  }

  private paceFor({ units, freeClock }: Move, turn: number): Pace {
    if (freeClock) return tellingPace(turn, freeClock);
    const isShaken = units === "climb" ? turn > OPENING.length && this.random() < 0.3 : units !== "same" && turn > 4;
    if (isShaken) return randomPace(turn);
    const held = this.samples.filter(({ move }) => !move.freeClock);
    return held.length > 0 ? nearest(held, this.targets).pace : PLAIN_PACE;
  }

  /** Lets each solver fit what it can, the surest first. Gives the zone. */
  private fit(round: Round, move: Move, pace: Pace): string {
    const { timezone } = this.trace.settings;
    const times = findTimes(round);
    // A float that was scaled to nearly a power of two has only its first hex digits right.
    fitNumbers(round, radixCells);
    fitDigits(round, ENCODINGS);
    fitSymbols(round, true);
    fitShuffles(round);
    fitNumbers(round, numberCells);
    fitNumbers(round, partsOfNumbers);
    fitDigits(round, DECIMAL_DIGITS);
    const zone = fitClock(round, times, this.rules, pace, timezone?.toString());
    fitSymbols(round, false);
    const isExplored =
      round.freeUnits().length === 0 || this.samples.filter(({ isLevelled }) => isLevelled).length >= 3;
    if (isExplored && !round.isSeeking) this.ids = opaqueIds(round, this.ids);
    return move.zone && timezone === undefined ? move.zone : zone;
  }

  private async makeMove(round: Round, move: Move, pace: Pace, timezone: string): Promise<void> {
    const levels = varyFreeUnits(round, move, this.random);
    if (move.freeClock) runClockFreely(round, pace);
    const declared = new Set(
      this.samples.flatMap(({ draws }) => draws.flatMap((draw) => (this.isFree(draw) ? [] : [draw.key]))),
    );
    const free = new Map([...round.values].filter(([key]) => !declared.has(key)));
    const next = { ...this.pinned, timezone, hashSeed: this.hashSeedFor(round, move), tape: tapeOf(free) };
    const conditions = move.units === "same" ? round.latest.evidence.conditions : next;
    if (round.draws.length === 0 && this.wouldShowNothingNew(conditions)) this.skipped++;
    else
      await this.attempt(
        conditions,
        readsOf(round).length > 0 ? move : { ...move, freeClock: undefined },
        pace,
        levels,
      );
  }

  /** For a run with nothing to vary. One repeat shows whether a text varies by itself, and then more show its shape. */
  private wouldShowNothingNew({ hashSeed, timezone }: Conditions): boolean {
    const shown = this.samples.map((sample) =>
      JSON.stringify([...sample.misses].map((target) => sample.textAt(target))),
    );
    const isTried = ({ evidence: { conditions } }: Sample) =>
      conditions.hashSeed === hashSeed && conditions.timezone === timezone;
    return shown.length > 1 && new Set(shown).size === 1 && this.samples.some(isTried);
  }

  private hashSeedFor(round: Round, move: Move): number {
    if (!this.options.hasHashSeed) return this.pinned.hashSeed;
    if (move.hashSeed) return move.hashSeed;
    const { hashSeed } = nearest(this.samples.toReversed(), this.targets).evidence.conditions;
    // Until the draws have been varied, a shuffle looks like a set.
    const isDue = move.units === "climb" || (round.freeUnits().length === 0 && move.units !== "same");
    const isReordered =
      [...round.latest.misses].length > 0 && isDue && (this.samples.length > 1 || round.draws.length === 0);
    return (isReordered ? this.seeds.next(round) : undefined) ?? hashSeed;
  }

  /** Makes an attempt that counts against the budget. The solvers see it only if it is then kept. */
  private async sample(conditions: Conditions, move: Move, pace: Pace, levels: Levels = new Map()): Promise<Sample> {
    const evidence = await this.replay(conditions, { ids: this.ids, loosely: true });
    this.attempts++;
    return new Sample(evidence, this.targets, move, pace, levels);
  }

  private async attempt(conditions: Conditions, move: Move, pace: Pace, levels?: Levels): Promise<Sample> {
    return this.keep(await this.sample(conditions, move, pace, levels));
  }

  private keep(sample: Sample): Sample {
    const before = this.best();
    this.samples.push(sample);
    const free = sample.draws.filter(this.isFree);
    if (isLegalClock(free, this.rules) && !hasEqualWideDraws(free)) this.legal.set(sample, this.ids);
    if (before && nearest([sample, before], this.targets) === sample) this.lastGain = this.attempts + this.skipped;
    return sample;
  }

  /** An attempt that was cut short has no misses after that, so a whole one is preferred. */
  private best(): Sample | undefined {
    return this.legal.size > 0 ? nearest([...this.legal.keys()], this.targets) : undefined;
  }

  private isDone(best: Sample, unsure: Target[], round: Round): boolean {
    const [first] = best.misses;
    const idle = this.attempts + this.skipped - this.lastGain;
    const isJudged = first !== undefined && first.step <= (firstGap(this.trace)?.after ?? first.step);
    if (!isJudged || first !== unsure[0]) return idle >= 5 && !round.isSeeking;
    return idle >= (first.fields.length > 0 ? PATIENCE : PATIENCE_WITHOUT_FIELDS);
  }

  /** `unsure` are the targets that it missed, and for which a tape may exist. */
  private result(best: Sample | undefined, unsure: Target[] = []): Fit {
    const draws = best?.draws.filter(this.isFree) ?? [];
    const { hashSeed, timezone } = best?.evidence.conditions ?? this.pinned;
    const settings = [hashSeed !== this.pinned.hashSeed, timezone !== this.pinned.timezone, this.pinned.reseedEachStep];
    const values = draws.length + settings.filter(Boolean).length;
    const recovery: Recovery = { values, ids: (best && this.legal.get(best)) ?? [], attempts: this.attempts };
    if (!best || unsure.length > 0) {
      const isAtEnd = (target: Target) => !target.isOutput && target.step === this.trace.steps.length;
      const step = best ? unsure.find((target) => !isAtEnd(target))?.step : 1;
      const what = step ? `step ${step}` : "the archived state, requests or verdict";
      recovery.gaveUp = {
        step,
        reason: `no ids, random values or times that give ${what} were found in ${this.attempts} attempts`,
      };
    }
    const tape = tapeOf(new Map(draws.map(({ key, value }) => [key, value])));
    return { conditions: { ...this.pinned, hashSeed, timezone, tape }, recovery };
  }
}

export function recover(trace: Trace, replay: Replay, options: RecoverOptions): Promise<Fit> {
  return new Search(trace, replay, options).run();
}
