/** What only a run of shell commands has to compare: exit codes, a patch, and steps that lacked something. */
import { filesOfPatch, type PatchFile, withIdsLike } from "../trace/patch.js";
import type { Masking } from "./masks.js";
import type { Observation, ObservedCommand } from "./observation.js";
import { type CheckResult, difference, MATCH, type Unknown, unknown } from "./outcome.js";

const MORE_TIME = "the step needed more time than the harness gives a command";
const LESS_TIME = "the step ran out of time in the original run, and not in the replay";

const commandAt = ({ commands }: Observation, index: number) => commands?.[index];

/** Why the two sides of a step cannot be compared even where they are equal. */
function oneSidedTimeout(expected?: ObservedCommand, actual?: ObservedCommand): Unknown | undefined {
  if (!expected || !actual || Boolean(expected.timedOut) === Boolean(actual.timedOut)) return undefined;
  return unknown("not observed", actual.timedOut ? MORE_TIME : LESS_TIME);
}

/** What the replay of a step shows that it lacked, and the original had. */
function lackAt(expected: Observation, actual: Observation, index: number): Unknown | undefined {
  const [original, replayed] = [commandAt(expected, index), commandAt(actual, index)];
  const seen = expected.steps[index];
  const printed = seen && "text" in seen ? seen.text : "";
  const lack = replayed?.lacked?.find(({ sign }) => sign !== undefined && !printed.includes(sign));
  return lack ? unknown("not observed", lack.reason) : oneSidedTimeout(original, replayed);
}

/** A command that the replay killed may have left its work undone, so what differs later may be our doing. */
function killedBefore(expected: Observation, actual: Observation, index: number): Unknown | undefined {
  const killed = actual.commands?.findIndex((each, at) => each?.timedOut && !commandAt(expected, at)?.timedOut) ?? -1;
  return killed < 0 || killed >= index ? undefined : unknown("not observed", `earlier, ${MORE_TIME}`);
}

/** The result of comparing one step, unless something that the replay lacked may account for it. */
export function unlessHindered(result: CheckResult, expected: Observation, actual: Observation, index: number) {
  const replayed = commandAt(actual, index);
  if (!replayed) return result;
  if (result.outcome !== "difference") return oneSidedTimeout(commandAt(expected, index), replayed) ?? result;
  const bothKilled = replayed.timedOut ? unknown("not observed", MORE_TIME) : undefined;
  const shown = lackAt(expected, actual, index) ?? bothKilled ?? killedBefore(expected, actual, index);
  const doubt = replayed.lacked?.find(({ sign }) => sign === undefined);
  return shown ?? (doubt ? unknown("not observed", doubt.reason) : result);
}

/** A step whose output is archived without a code, as a submission's may be, has none to compare. */
export function* compareExitCodes(expected: Observation, actual: Observation) {
  for (const [index, original] of expected.steps.entries()) {
    const step = index + 1;
    const [archived, replayed] = [expected, actual].map((side) => commandAt(side, index)?.exitCode);
    if (archived === undefined) {
      if ("outcome" in original) yield { step, result: original };
    } else if (replayed === undefined) {
      yield { step, result: actual.unseen("the step gave no exit code") };
    } else {
      const witness = { step, archived: String(archived), replayed: String(replayed) };
      yield {
        step,
        result: unlessHindered(archived === replayed ? MATCH : difference(witness), expected, actual, index),
      };
    }
  }
}

function byPath(patch: string): Map<string, PatchFile[]> {
  const files = new Map<string, PatchFile[]>();
  for (const file of filesOfPatch(patch)) files.set(file.path, [...(files.get(file.path) ?? []), file]);
  return files;
}

/** A step that lacked something may account for a file that it names, and for all of them if it was to submit. */
function lackConcerning(path: string, expected: Observation, actual: Observation): Unknown | undefined {
  const { length } = expected.steps;
  for (let index = 0; index < length; index++) {
    const concerns = index === length - 1 || (path !== "" && commandAt(expected, index)?.code?.includes(path));
    const lack = concerns ? lackAt(expected, actual, index) : undefined;
    if (lack) return lack;
  }
  return killedBefore(expected, actual, length);
}

/** File by file, whatever their order and the length of their blob ids. */
export function* comparePatches(expected: Observation, actual: Observation, masking: Masking) {
  const submitted = actual.commands?.at(-1)?.submitted;
  if (submitted === undefined) {
    const nothing = difference({ archived: expected.patch });
    yield { result: lackConcerning("", expected, actual) ?? nothing };
    return;
  }
  const [originals, replays] = [byPath(expected.patch ?? ""), byPath(submitted)];
  for (const path of new Set([...originals.keys(), ...replays.keys()])) {
    const [left, right] = [originals.get(path), replays.get(path)];
    const archived = left?.map((file, at) => withIdsLike(file, right?.[at])).join("");
    const replayed = right?.map((file, at) => withIdsLike(file, left?.[at])).join("");
    if (archived === replayed || (archived && replayed && masking.text(archived) === masking.text(replayed))) continue;
    const found = difference({ path: path || undefined, archived, replayed });
    yield { name: path, result: lackConcerning(path, expected, actual) ?? found };
  }
}
