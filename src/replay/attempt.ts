/** The one way to run an attempt: a script of actions goes in, and evidence comes out. */
import { differingNames } from "../core/contract/compare-observations.js";
import type { Evidence, Snapshot } from "../core/environment/evidence.js";
import type { Censor, Conditions, Opened, StepResult } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import type { JsonText } from "../core/trace/json.js";
import type { Action, Settings } from "../core/trace/trace.js";
import { limitOf, theLimit } from "../support/input-limits.js";

/** Says why a text looks like an error that our sandbox caused, if it does. */
export type SandboxBlame = (text: string) => string | undefined;

/** What an attempt does and captures. It holds no archived output, state or verdict. */
export interface Script {
  task: JsonText;
  settings: Settings;
  /** One for each step; null for a step that is not run. */
  actions: (Action | null)[];
  /** After how many steps to take a snapshot; 0 is right after the constructor. */
  snapshotsAfter: ReadonlySet<number>;
  /** Asks the oracle for its verdict. */
  grade?: {
    decode: boolean;
    /** The oracle may change the instance. By default it runs on a copy, and the instance is checked for changes. */
    inPlace?: boolean;
    /** Only the oracle runs in this instance, and no step. The runner sets this for a separate oracle. */
    apart?: boolean;
  };
  /**
   * Lets the caller end the attempt at a step (counted from 0). With the ending `stopped` the step's result is kept;
   * with any other it is no observation, and is dropped.
   */
  review?: (result: StepResult, index: number, blameSandbox: SandboxBlame) => Censor | undefined;
  /** Sends each action only once the one before it has been reviewed. By default all are sent at once. */
  stepByStep?: boolean;
  /**
   * May issue calls of its own, which run before that step (counted from 1). It is also called with 0 after the
   * constructor, and with one more than the number of steps before the oracle.
   */
  intervene?: (session: Session, step: number) => void;
}

/** An instance of an environment whose constructor has been sent. */
export interface Instance {
  session: Session;
  started: Promise<Opened>;
  blameSandbox: SandboxBlame;
}

export function emptyEvidence(conditions: Conditions): Evidence {
  return { conditions, ending: "complete", steps: [], snapshots: [], deviations: [], seconds: 0 };
}

/** The evidence of an attempt that ended before it observed anything. */
export function unmadeAttempt(conditions: Conditions, censor: Censor): Evidence {
  return { ...emptyEvidence(conditions), ...censor };
}

/** Sends a request, and gives a function that waits for the reply and writes it into the evidence. */
type Exchange = () => () => Promise<void>;

function exchange<Reply>(send: () => Promise<Reply>, keep: (reply: Reply) => void = () => {}): Exchange {
  return () => {
    const reply = send();
    return async () => keep(await reply);
  };
}

/** The constructor, the steps and the snapshots. */
function* stepExchanges({ session, started, blameSandbox }: Instance, script: Script, evidence: Evidence) {
  const intervention = (step: number) => exchange(async () => script.intervene?.(session, step));
  function* snapshotIfDue(after: number) {
    const keep = (snapshot: Snapshot) => evidence.snapshots.push({ after, ...snapshot });
    if (script.snapshotsAfter.has(after)) yield exchange(() => session.snapshot(), keep);
  }
  function keepStep(result: StepResult, index: number): void {
    if (result.output.length > limitOf("output")) {
      throw new Censored({ ending: "resource", reason: `an output was over ${theLimit("output")}` });
    }
    const censor = script.review?.(result, index, blameSandbox);
    if (!censor || censor.ending === "stopped") evidence.steps.push(result);
    if (censor) throw new Censored(censor);
  }

  yield exchange(
    () => started,
    ({ reads, rng, deviations = [] }) => {
      evidence.start = { reads, rng };
      evidence.deviations.push(...deviations);
    },
  );
  yield* snapshotIfDue(0);
  for (const [index, action] of script.actions.entries()) {
    yield intervention(index + 1);
    yield exchange(
      () => (action ? session.step(action) : Promise.resolve(null)),
      (result) => (result ? keepStep(result, index) : evidence.steps.push(null)),
    );
    yield* snapshotIfDue(index + 1);
  }
  yield intervention(script.actions.length + 1);
}

/** The decoder and the oracle. */
function* oracleExchanges(session: Session, { grade }: Script, evidence: Evidence) {
  if (!grade) return;
  const { decode, inPlace = false } = grade;
  const unavailable = (what: "decode" | "verdict", reason: string | undefined) => {
    if (reason !== undefined) evidence.unavailable = { ...evidence.unavailable, [what]: reason };
  };
  if (decode) {
    yield exchange(
      () => session.decode(),
      ({ decoded, unknown }) => {
        evidence.decoded = decoded;
        unavailable("decode", unknown);
      },
    );
  }
  yield exchange(
    () => session.verdict({ inPlace }),
    ({ verdict, unknown }) => {
      evidence.verdict = verdict;
      if (grade.apart) evidence.oracleApart = true;
      unavailable("verdict", unknown);
    },
  );
  if (inPlace || !session.methods.includes("verdict")) return;
  yield exchange(
    () => session.snapshot(),
    (after) => {
      evidence.oracleChanged = changes(evidence.snapshots.at(-1) ?? {}, after);
      if (evidence.oracleChanged.length === 0) return;
      evidence.deviations.push(`the oracle changed ${evidence.oracleChanged.join(" and ")}, after the snapshot`);
    },
  );
}

/**
 * Runs a script on an instance, and writes what it observes into `evidence`. Throws Censored at the first request that
 * did not finish. `onceSent` is called if all requests are sent before their replies are read.
 */
export async function runScript(instance: Instance, script: Script, evidence: Evidence, onceSent?: () => void) {
  const steps = script.grade?.apart ? [] : stepExchanges(instance, script, evidence);
  const exchanges = [...steps, ...oracleExchanges(instance.session, script, evidence)];
  script.intervene?.(instance.session, 0);
  if (script.stepByStep) {
    for (const send of exchanges) await send()();
    return;
  }
  const replies = exchanges.map((send) => send());
  onceSent?.();
  for (const reply of replies) await reply();
}

function changes(before: Snapshot, after: Snapshot): string[] {
  const same = {
    state: differingNames("state", before, after).length === 0,
    deltas: differingNames("delta", before, after).length === 0,
    RNG: before.rng === after.rng,
  };
  return Object.entries(same).flatMap(([name, unchanged]) => (unchanged ? [] : [name]));
}
