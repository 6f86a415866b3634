/** The one way to run an attempt: a script of actions goes in, and evidence comes out. */
import { differingNames } from "../core/contract/compare-observations.js";
import type { Evidence, Snapshot } from "../core/environment/evidence.js";
import type { Censor, Conditions, Opened, StepResult } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import type { EnvironmentSpec } from "../core/environment/spec.js";
import type { Answers } from "../core/http/exchange.js";
import type { JsonText } from "../core/trace/json.js";
import type { Action, Settings } from "../core/trace/trace.js";
import { limitOf, theLimit } from "../support/input-limits.js";
import { quiet } from "./host-session.js";

/** Says why a text looks like an error that our sandbox caused, if it does. */
export type SandboxBlame = (text: string) => string | undefined;

/** What an attempt does and captures. It holds no archived output, state or verdict. */
export interface Script {
  task: JsonText;
  settings: Settings;
  /** One for each step; null for a step that is not run. */
  actions: (Action | null)[];
  /** Under `--http`: what answers the requests of the constructor, and then of each step that is run. */
  answers?: Answers[];
  /** After how many steps to take a snapshot; 0 is right after the constructor. */
  snapshotsAfter: ReadonlySet<number>;
  /** Asks for the verdict. Unless `inPlace`, the oracle runs on a copy, and the instance is then checked for changes. */
  grade?: { decode: boolean; inPlace?: boolean };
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
  /** Stands between the script and its session, as control R's renaming of ids does. */
  wrap?: (session: Session) => Session;
}

/** An instance of an environment whose constructor has been sent. */
export interface Instance {
  spec: EnvironmentSpec;
  session: Session;
  started: Promise<Opened>;
  blameSandbox: SandboxBlame;
}

/** An instance runs a script's steps and its oracle, or only the oracle if that is a separate one. */
export type Part = "steps" | "separate oracle";

export function emptyEvidence(conditions: Conditions): Evidence {
  return { conditions, ending: "complete", steps: [], snapshots: [], deviations: [], seconds: 0 };
}

/** The evidence of an attempt that ended before it observed anything. */
export function unmadeAttempt(conditions: Conditions, censor: Censor): Evidence {
  return { ...emptyEvidence(conditions), ...censor };
}

/** Has `keep` called with a reply, after all earlier replies. It waits for that only in a step-by-step script. */
type Expect = <Reply>(reply: Promise<Reply>, keep: (reply: Reply) => void) => Promise<void> | undefined;

async function sendSteps(instance: Instance, script: Script, evidence: Evidence, expect: Expect): Promise<void> {
  const { session, started, blameSandbox } = instance;
  function snapshotIfDue(after: number) {
    if (!script.snapshotsAfter.has(after)) return undefined;
    return expect(session.snapshot(), (snapshot) => evidence.snapshots.push({ after, ...snapshot }));
  }
  function keepStep(result: StepResult, index: number): void {
    if (result.output.length > limitOf("output")) {
      throw new Censored({ ending: "resource", reason: `an output was over ${theLimit("output")}` });
    }
    const censor = script.review?.(result, index, blameSandbox);
    if (!censor || censor.ending === "stopped") evidence.steps.push(result);
    if (censor) throw new Censored(censor);
  }

  await expect(started, ({ reads, rng, draws, importDraws, deviations = [] }) => {
    evidence.start = { reads, rng, ...(draws && { draws, importDraws }) };
    evidence.deviations.push(...deviations);
  });
  await snapshotIfDue(0);
  for (const [index, action] of script.actions.entries()) {
    script.intervene?.(session, index + 1);
    if (action) await expect(session.step(action), (result) => keepStep(result, index));
    else await expect(Promise.resolve(), () => evidence.steps.push(null));
    await snapshotIfDue(index + 1);
  }
  script.intervene?.(session, script.actions.length + 1);
}

async function sendOracle({ spec, session }: Instance, { grade }: Script, evidence: Evidence, expect: Expect) {
  if (!grade) return;
  const inPlace = Boolean(grade.inPlace || spec.stateInMemory || spec.separateOracle);
  const unavailable = (what: "decode" | "verdict", reason: string | undefined) => {
    if (reason !== undefined) evidence.unavailable = { ...evidence.unavailable, [what]: reason };
  };
  if (grade.decode) {
    await expect(session.decode(), ({ decoded, unknown }) => {
      evidence.decoded = decoded;
      unavailable("decode", unknown);
    });
  }
  await expect(session.verdict({ inPlace }), ({ verdict, unknown }) => {
    evidence.verdict = verdict;
    if (spec.separateOracle) evidence.oracleApart = true;
    unavailable("verdict", unknown);
  });
  if (inPlace || !session.methods.includes("verdict")) return;
  await expect(session.snapshot(), (after) => {
    const changed = changes(evidence.snapshots.at(-1) ?? {}, after);
    evidence.oracleChanged = changed;
    if (changed.length > 0) evidence.deviations.push(`the oracle changed ${changed.join(" and ")}, after the snapshot`);
  });
}

/**
 * Runs a script on an instance, and writes what it observes into `evidence`. Throws Censored at the first request that
 * did not finish. `onceSent` is called after the last request has been sent.
 */
export async function runScript(
  instance: Instance,
  script: Script,
  evidence: Evidence,
  part: Part,
  onceSent?: () => void,
) {
  let kept = Promise.resolve();
  const expect: Expect = (reply, keep) => {
    kept = quiet(kept.then(() => reply).then(keep));
    return script.stepByStep ? kept : undefined;
  };
  script.intervene?.(instance.session, 0);
  if (part === "steps") await sendSteps(instance, script, evidence, expect);
  if (part !== "steps" || !instance.spec.separateOracle) await sendOracle(instance, script, evidence, expect);
  onceSent?.();
  await kept;
}

function changes(before: Snapshot, after: Snapshot): string[] {
  const same = {
    state: differingNames("state", before, after).length === 0,
    deltas: differingNames("delta", before, after).length === 0,
    RNG: before.rng === after.rng,
  };
  return Object.entries(same).flatMap(([name, unchanged]) => (unchanged ? [] : [name]));
}
