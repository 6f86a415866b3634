/** What the gate does with one run: compares it with its record, and makes a new record if asked. */
import { isLoggedWithoutType } from "../../core/contract/exceptions.js";
import { sameOutput } from "../../core/trace/output.js";
import type { Trace } from "../../core/trace/trace.js";
import { type Behaviour, factsIn, TABLE } from "./behaviour.js";
import { describeChanges } from "./changes.js";
import { toolOf } from "./entry.js";
import { drawAlike, type SitedDraw } from "./inputs.js";
import { type Judgement, judgeRun } from "./judge-run.js";
import { fittedReplay, type Recorded, recordFrom } from "./record-run.js";
import type { CheckedRun, LeftOut } from "./result.js";
import type { Replay, Side } from "./side.js";
import { hasGap, isLoose } from "./varying.js";

const MOST_CHANGED_FACTS = 40;

export interface Checked {
  run: CheckedRun;
  /** The new code's attempt. */
  replay?: Replay;
  /** What the baseline should hold from now on, if that is not what it holds. */
  record?: Recorded;
}

function toolAt({ steps }: Trace, step = 0): string | undefined {
  const action = steps[step - 1]?.action;
  return action && toolOf(action);
}

function leftOutOf(trace: Trace, behaviour: Behaviour): LeftOut[] {
  return [...factsIn(behaviour)].flatMap(({ step, name, fact }) => {
    const patterns = [fact].flat().filter(hasGap);
    return patterns.map((pattern) => ({ step, tool: toolAt(trace, step), fact: name, pattern }));
  });
}

/** Why a record cannot show that a run is the same. */
function flawOf(trace: Trace, behaviour: Behaviour): string | undefined {
  const loose = leftOutOf(trace, behaviour).find(({ pattern }) => isLoose(pattern));
  const place = loose?.step === undefined ? "at the end" : `at step ${loose.step}`;
  return behaviour.unfinished ?? (loose && `"${loose.fact}" ${place} varies by more than single words between replays`);
}

export function unchecked({ id, source }: Trace, outcome: "new" | "unknown", reason: string): CheckedRun {
  return { id, source, outcome, reason, compared: 0, changes: [], leftOut: [], ran: 0, strayErrors: [] };
}

function countsOf({ steps }: Trace, { evidence }: Replay): Pick<CheckedRun, "ran" | "strayErrors"> {
  const isStray = (at: number) => {
    const [result, logged] = [evidence.steps[at], steps[at]?.output];
    if (!result?.failed || !logged || !("text" in logged)) return false;
    // A harness may put a label of its own before the message.
    const isLogged = result.output !== "" && logged.text.includes(result.output);
    return !isLogged && !sameOutput(logged.text, result.output) && !isLoggedWithoutType(logged.text, result.output);
  };
  const strayErrors = [...steps.keys()].filter(isStray).map((at) => at + 1);
  return { ran: evidence.steps.filter(Boolean).length, strayErrors };
}

function checkedRun(trace: Trace, was: Behaviour, { replay, changed, dependsOn, unfinished }: Judgement): CheckedRun {
  const reached = Math.min(was.phases.length, replay.behaviour.phases.length);
  const oldFlaw = flawOf(trace, was);
  const reason = changed.length > 0 ? undefined : (unfinished ?? (oldFlaw && `with the old code, ${oldFlaw}`));
  const places = dependsOn && [...new Set(dependsOn.map(({ api, where }) => `${api} at ${where}`))];
  return {
    id: trace.id,
    source: trace.source,
    outcome: changed.length > 0 ? "changed" : reason === undefined ? "same" : "unknown",
    reason,
    compared: replay.evidence.steps.slice(0, Math.max(0, reached - 1)).filter(Boolean).length,
    changes: describeChanges(changed.slice(0, MOST_CHANGED_FACTS)).map((change) => ({
      ...change,
      tool: toolAt(trace, change.step),
      dependsOn: places,
    })),
    leftOut: leftOutOf(trace, was),
    ...countsOf(trace, replay),
  };
}

export async function compareRun(side: Side, trace: Trace, was: Recorded): Promise<Checked & { replay: Replay }> {
  const judgement = await judgeRun(side, trace, was);
  return { run: checkedRun(trace, was.behaviour, judgement), replay: judgement.replay };
}

function withRecord(trace: Trace, { run, replay }: Checked, record: Recorded): Checked {
  const reason = flawOf(trace, record.behaviour);
  const outcome = reason !== undefined ? "unknown" : run.outcome === "unknown" ? "new" : run.outcome;
  return { run: { ...run, outcome, reason, leftOut: leftOutOf(trace, record.behaviour) }, replay, record };
}

export async function recordRun(side: Side, trace: Trace, replays: number): Promise<Required<Checked>> {
  const { replay, renaming, unrecovered } = await fittedReplay(side, trace);
  const record = await recordFrom(side, trace, replay, renaming, replays);
  const changedState = [...factsIn(record.behaviour)].some(({ step, name }) => step && name.startsWith(TABLE));
  const run = { ...unchecked(trace, "new", ""), ...countsOf(trace, replay), unrecovered, changedState };
  return { ...withRecord(trace, { run, replay }, record), replay, record };
}

/** A run that is the same keeps its record as it is. One that changed keeps its times, so that a diff shows the change. */
export async function updateRun(
  side: Side,
  trace: Trace,
  was: Recorded | undefined,
  replays: number,
): Promise<Checked> {
  if (!was || was.behaviour.unfinished !== undefined) return recordRun(side, trace, replays);
  const checked = await compareRun(side, trace, was);
  const { run, replay } = checked;
  if (run.outcome === "same") return checked;
  // Code that draws in another way would no longer make the ids that later calls name.
  const random = (draws: SitedDraw[]) => draws.filter(({ primitive }) => primitive !== "time");
  const { renaming } = was.inputs;
  const isDrawnAlike = drawAlike(random(was.inputs.draws), random(replay.draws));
  const inputs = { ...was.inputs, draws: replay.draws };
  // A HAR file that was recorded again has ids and times of its own.
  const isUnanswered = replay.behaviour.lastRequests !== undefined;
  const keepsInputs = !isUnanswered && (isDrawnAlike || !replay.behaviour.end);
  const refitted = keepsInputs ? undefined : await fittedReplay(side, trace, isUnanswered ? undefined : inputs);
  const first = refitted ?? { replay, renaming };
  const record = await recordFrom(side, trace, first.replay, first.renaming, replays);
  const updated = withRecord(trace, { replay, run: { ...run, unrecovered: refitted?.unrecovered } }, record);
  // A whole record is worth more than a part of one, even if it is of older code.
  return record.behaviour.unfinished === undefined ? updated : { ...updated, record: undefined };
}
