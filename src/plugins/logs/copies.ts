/** Finds the calls that a log holds twice. Ids tell, but some models give every call the same one. */
import { type LogEvent, type Paired, pairCalls, UNKNOWN_OUTPUT } from "../../plugin.js";
import { LEFT_OUT, type LoggedStep, meaningOf } from "./harnesses.js";
import { UNREAD_FORM } from "./runs.js";

export interface IdentifiedStep {
  id: string;
  step: LoggedStep;
  /** How many times the user or the model had spoken before it. */
  speeches?: number;
  /** The conversation's first words had come a second time, as when a store saves the whole history again. */
  afterRestart?: boolean;
}

const MAY_BE_A_COPY = "an earlier call has the same id, arguments and result, so the log may hold one call twice";

/** Whether an id is too long and mixed for a counter, so that no two calls get it. */
const isOpaque = (id: string) =>
  /^(?=.*\d.*[a-z])[a-z\d]{12,}$|-[\da-f]{12}$/i.test(id.slice(-64).split("_").at(-1) ?? "");

const actionOf = ({ step }: IdentifiedStep) => JSON.stringify(step.action);
const resultOf = ({ step }: IdentifiedStep) => JSON.stringify(step.output);
const isUnanswered = ({ step }: IdentifiedStep) => step.output === UNKNOWN_OUTPUT.noResult;

/** A call that was refused, or held, may be made again under its id. That is no copy, and no sign of careless ids. */
function ran({ id, step: { output, skip, leftOut } }: IdentifiedStep): boolean {
  if (skip === UNREAD_FORM) return false;
  const meaning = "text" in output ? meaningOf(output.text) : undefined;
  return id !== "" && leftOut === undefined && meaning !== "refused" && meaning !== "paused" && meaning !== "cancelled";
}

/** Whether no id stands for two calls, or for two results. */
function idsAreUnique(calls: IdentifiedStep[]): boolean {
  const first = new Map<string, IdentifiedStep>();
  return calls.every((call) => {
    const twin = first.get(call.id);
    if (!twin || isUnanswered(twin)) first.set(call.id, call);
    if (!twin) return true;
    return (
      actionOf(twin) === actionOf(call) &&
      (isUnanswered(twin) || isUnanswered(call) || resultOf(twin) === resultOf(call))
    );
  });
}

/** Marks each certain copy as left out, and each possible one as in doubt. The record that has the result stays. */
export function markCopies(all: IdentifiedStep[]): void {
  const calls = all.filter(ran);
  const idsVary = new Set(calls.map(({ id }) => id)).size > 1;
  const unique = idsAreUnique(calls);
  const kept = new Map<string, IdentifiedStep>();
  for (const call of calls) {
    const twin = kept.get(call.id);
    if (!twin || actionOf(twin) !== actionOf(call) || !(unique || isOpaque(call.id))) {
      kept.set(call.id, call);
      continue;
    }
    const oneResult = isUnanswered(twin) || isUnanswered(call);
    if (!oneResult && resultOf(twin) !== resultOf(call)) continue;
    const isCertain =
      isOpaque(call.id) || (oneResult && twin.speeches === call.speeches) || (idsVary && call.afterRestart);
    const [copy, original] = isUnanswered(twin) && !isUnanswered(call) ? [twin, call] : [call, twin];
    kept.set(call.id, original);
    if (isCertain) copy.step.leftOut = LEFT_OUT.copy;
    else call.step.doubt ??= MAY_BE_A_COPY;
  }
}

/** As `pairCalls`, with each call that the conversation holds twice counted once. */
export function pairOnce(events: LogEvent[]): Paired {
  const paired = pairCalls(events);
  const opening = events.find((event) => event.kind === "speech");
  const calls: IdentifiedStep[] = [];
  let [speeches, afterRestart] = [0, false];
  for (const event of events) {
    if (event.kind === "speech") afterRestart ||= speeches++ > 0 && event.text === opening?.text;
    const step = paired.steps[calls.length];
    if (event.kind === "call" && step) calls.push({ id: event.id, step, speeches, afterRestart });
  }
  markCopies(calls);
  return paired;
}
