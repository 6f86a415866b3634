/** Finds a run's inputs, and what the code steadily does on them. */
import { CONTROLS, conditionsFor } from "../../core/control.js";
import type { Conditions } from "../../core/environment/protocol.js";
import { EMPTY_TAPE, type RenamedId } from "../../core/environment/tape.js";
import { sameOutput } from "../../core/trace/output.js";
import type { Step, Trace } from "../../core/trace/trace.js";
import { type Behaviour, commonBehaviour, condensed } from "./behaviour.js";
import { type Inputs, tapeOf, withTimes } from "./inputs.js";
import type { Replay, Side } from "./side.js";

export interface Recorded {
  inputs: Inputs;
  behaviour: Behaviour;
  hasSecrets: boolean;
}

/** Two replays would too often show the same elapsed time. */
export const DEFAULT_REPLAYS = 3;

/** Keeps the value of every draw, fitted or not, since an extra draw would shift the pinned ones too. */
export async function recordFrom(side: Side, trace: Trace, first: Replay, renaming: RenamedId[], replays: number) {
  const { tape: _, ...conditions } = first.evidence.conditions;
  const draws = first.draws.map(({ phase, primitive, site, value }) => ({ phase, primitive, site, value }));
  const held: Conditions = { ...conditions, tape: tapeOf(draws) };
  let { behaviour, hasSecrets } = first;
  for (let repetition = 2; repetition <= replays && behaviour.unfinished === undefined; repetition++) {
    const again = await side.replay(trace, held, renaming, repetition);
    behaviour = commonBehaviour(behaviour, again.behaviour);
    hasSecrets ||= again.hasSecrets;
  }
  return { inputs: { conditions, draws, renaming }, behaviour: condensed(behaviour), hasSecrets } satisfies Recorded;
}

/** The first replay of a run: on the inputs that its log shows, and H's for the rest. `earlier` ones keep their times. */
export async function fittedReplay(side: Side, trace: Trace, earlier?: Inputs) {
  const pinned = { ...conditionsFor(CONTROLS.H, trace.settings, 1), tape: EMPTY_TAPE };
  const plain = await side.replay(trace, earlier ? withTimes(pinned, earlier) : pinned, []);
  const isAsLogged = ({ output }: Step, at: number) => {
    const result = plain.evidence.steps[at];
    if (result?.unanswered) return false;
    return !result || !("text" in output) || sameOutput(output.text, result.output);
  };
  // A search also gives each step a time of its own, without which a time that is only stored could go stale unseen.
  const readsClock = !earlier && plain.draws.some(({ primitive }) => primitive === "time");
  if (!plain.evidence.start || (!readsClock && trace.steps.every(isAsLogged))) return { replay: plain, renaming: [] };
  const { conditions, recovery } = await side.recover(trace, earlier);
  const replay = await side.replay(trace, conditions, recovery.ids);
  return { replay, renaming: recovery.ids, unrecovered: recovery.gaveUp && { step: recovery.gaveUp.step } };
}
