/** Replays a run on the new code with the old code's inputs, and finds what changed. */
import type { Trace } from "../../core/trace/trace.js";
import type { Behaviour } from "./behaviour.js";
import { type ChangedFact, changedFacts } from "./changes.js";
import { drawAlike, type Inputs, tapeOf } from "./inputs.js";
import { type Choices, type LineUp, lineUp } from "./line-up.js";
import { otherValue, roundsFor } from "./other-values.js";
import type { MadeDraw, Replay, Side } from "./side.js";

export interface Judgement {
  /** The new code on the old inputs, lined up as well as they could be. */
  replay: Replay;
  changed: ChangedFact[];
  /** Set if the changes show only when the draws that the old code did not make give other values. */
  dependsOn?: MadeDraw[];
  /** Why an attempt that the judgement needed did not finish. */
  unfinished?: string;
}

/** Past this many attempts at a run, the best line-up so far stands. */
const MOST_ATTEMPTS = 80;
/** Lining up one step can change what the next ones draw. */
const MOST_ROUNDS = 6;

type Trial = Judgement & { open: LineUp<MadeDraw>["open"] };

const passes = ({ changed, unfinished }: Judgement) => changed.length === 0 && unfinished === undefined;

function isBetter(one: Judgement, other: Judgement): boolean {
  const rank = (each: Judgement) => (each.replay.behaviour.unfinished ? 2 : passes(each) || each.dependsOn ? 0 : 1);
  return rank(one) === rank(other) ? passes(one) || one.changed.length < other.changed.length : rank(one) < rank(other);
}

class RunJudge {
  private attempts = 0;
  private readonly replays = new Map<string, Promise<Replay>>();

  constructor(
    private readonly side: Side,
    private readonly trace: Trace,
    private readonly was: { inputs: Inputs; behaviour: Behaviour },
  ) {}

  async judge(): Promise<Judgement> {
    const { draws } = this.was.inputs;
    const first = this.judged(await this.play(draws));
    const isAlike = drawAlike(draws, first.replay.draws);
    if (isAlike && passes(first)) return first;
    if (first.unfinished !== undefined && first.changed.length === 0) return first;

    let choices: Choices = new Map();
    let best = await this.trial(first.replay, choices);
    const tried = new Set<string>();
    // A map's iterator also visits the patterns that a better line-up brings to light.
    const open = new Map(best.open);
    for (const [pattern, ways] of open) {
      tried.add(pattern);
      for (let way = 1; way < ways && !passes(best) && this.attempts < MOST_ATTEMPTS; way++) {
        const other: Choices = new Map(choices).set(pattern, way);
        const trial = await this.trial(best.replay, other);
        if (isBetter(trial, best)) [best, choices] = [trial, other];
      }
      for (const [found, count] of best.open) if (!tried.has(found)) open.set(found, count);
    }
    return isAlike && !isBetter(best, first) ? first : best;
  }

  private play(draws: LineUp<MadeDraw>["draws"]): Promise<Replay> {
    const { conditions, renaming } = this.was.inputs;
    const tape = tapeOf(draws);
    const key = JSON.stringify(tape);
    if (!this.replays.has(key)) {
      this.attempts++;
      this.replays.set(key, this.side.replay(this.trace, { ...conditions, tape }, renaming));
    }
    return this.replays.get(key) as Promise<Replay>;
  }

  private judged(replay: Replay): Judgement {
    return {
      replay,
      changed: changedFacts(this.was.behaviour, replay.behaviour),
      unfinished: replay.behaviour.unfinished,
    };
  }

  /** Replays until the code draws as the tape expects. `extraValue` gives the values of the extra draws. */
  private async linedUp(from: Replay, choices: Choices, extraValue?: (draw: MadeDraw, position: number) => string) {
    let replay = from;
    for (let round = 1; ; round++) {
      const expected = replay.draws;
      const lined = lineUp(this.was.inputs.draws, expected, choices);
      const valued = lined.draws.map((each, at) =>
        extraValue && each.made && each.value === null ? { ...each, value: extraValue(each.made, at) } : each,
      );
      replay = await this.play(valued);
      const isSettled = drawAlike(expected, replay.draws);
      if (isSettled || round === MOST_ROUNDS) return { ...lined, replay, isSettled };
    }
  }

  /** A line-up passes if nothing changes under it, whatever the extra draws give. */
  private async trial(from: Replay, choices: Choices): Promise<Trial> {
    const { replay, draws, open, isSettled } = await this.linedUp(from, choices);
    const plain = { ...this.judged(replay), open };
    if (!passes(plain)) return plain;
    if (!isSettled)
      return { ...plain, unfinished: "the code draws otherwise in each replay, so old and new cannot be lined up" };
    const extras = draws.flatMap(({ made, value }) => (made && value === null ? [made] : []));
    for (let round = 0; round < roundsFor(extras); round++) {
      const other = await this.linedUp(replay, choices, (draw, at) => otherValue(draw, round, at));
      const judged = this.judged(other.replay);
      if (!passes(judged)) return { ...judged, replay, open, dependsOn: extras };
    }
    return plain;
  }
}

export function judgeRun(side: Side, trace: Trace, was: { inputs: Inputs; behaviour: Behaviour }): Promise<Judgement> {
  return new RunJudge(side, trace, was).judge();
}
