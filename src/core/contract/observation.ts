/** What one run showed, in one shape, whether an archive kept it or an attempt saw it. */
import type { Evidence, Snapshot } from "../environment/evidence.js";
import type { CommandResult, StepResult } from "../environment/protocol.js";
import type { Recovery } from "../environment/tape.js";
import { firstGap, type Gap } from "../trace/gap.js";
import type { JsonText } from "../trace/json.js";
import type { Deltas } from "../trace/state.js";
import type { ArchivedState, Channel, Output, Trace, Verdict } from "../trace/trace.js";
import { type CheckResult, type Unknown, unknown } from "./outcome.js";

export type ObservedChannel = Channel | "output" | "tests" | "patch" | "exit-codes";

/** What the oracle says. */
export const GRADED_CHANNELS: readonly ObservedChannel[] = ["verdict", "tests"];

export interface ObservedStep extends Output {
  requests?: JsonText[];
  /** A request got no answer, so what the step printed says nothing of the tool. */
  unanswered?: boolean;
  /** The step was given a recorded failure, in words that need not be the real network's. */
  reworded?: boolean;
}

/** An archive has a command's `code`, and only an attempt knows what it `lacked` or `submitted`. */
export type ObservedCommand = Partial<CommandResult> & { code?: string; timedOut?: boolean };

export interface Observation {
  /** One for each step of the trace: what it printed, or why that is not known. */
  steps: (ObservedStep | Unknown)[];
  /** By step, in a run of shell commands. */
  commands?: (ObservedCommand | undefined)[];
  /** The archive's. An attempt's is what its last command submitted. */
  patch?: string;
  states: ArchivedState[];
  /** An environment may export its change streams in a second way, and then both exports count. */
  deltas: { after: number; streams: Deltas; secondExport?: Deltas }[];
  /** An archive lists its requests here, without their steps. An attempt has them in `steps`. */
  requests?: JsonText[];
  /** A HAR file has them by step too, even where the output is unknown. */
  recordedRequests?: (JsonText[] | undefined)[];
  decoded?: JsonText;
  verdict?: Verdict;
  /** The oracle ran the archived calls itself, so a gap in the steps does not affect its verdict. */
  oracleApart?: boolean;
  gap?: Gap;
  /** Its inputs were fitted, under control R. */
  isFitted?: boolean;
  /** Its inputs come from a search that gave up, so what differs from there on may be the search's fault. */
  gaveUp?: Recovery["gaveUp"];
  /** The channels of which it holds nothing, and why. */
  absent: Partial<Record<ObservedChannel, Unknown>>;
  /** The channels of which it holds only a part, and why. Those can differ, but cannot match. */
  partial: Partial<Record<ObservedChannel, Unknown>>;
  /** The result for something that this side did not show. */
  unseen(reason: string): Unknown;
}

export const NO_STATE = "the environment shows no state";
export const NO_STREAMS = "the environment shows no change streams";

/** The flag, the counts and the further parts that a verdict holds, by their path in a witness. */
export function verdictParts(verdict: Verdict = {}): Map<string, boolean | number | string> {
  const { success, passed, failed, total, parts = {} } = verdict;
  const standard = { success, passed, failed, total };
  // A further part that is named like the flag or a count must not hide it.
  const pathOf = (name: string) =>
    Object.hasOwn(standard, name) || name.startsWith("parts/") ? `parts/${name}` : name;
  const further = Object.entries(parts).map(([name, value]) => [pathOf(name), value] as const);
  const named = [...Object.entries(standard), ...further];
  return new Map(named.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

/** Why a channel is absent, where its reader has no more to say. */
const NEVER_KEPT = {
  state: "the archive holds no state",
  delta: "the archive holds no change streams",
  requests: "the archive holds no requests",
  decode: "the archive holds no raw model replies with their decoded calls",
  verdict: "the archive holds no verdict",
  tests: "the archive holds no test results",
  testNames: "the archive names no tests",
  patch: "the archive holds no submitted patch",
  exitCodes: "the archive holds no exit codes",
};

/** Whether the archive lacks the channel. The kind "not archived" cannot tell: a gap or an assumed setting gives it too. */
export function wasNeverKept(result: CheckResult): boolean {
  return result.outcome === "unknown" && Object.values(NEVER_KEPT).includes(result.reason);
}

export function observeArchive(trace: Trace): Observation {
  const { states = [], deltas = {}, requests, decoded, verdict, absent: reasons = {} } = trace.archived;
  const unseen = (reason: string) => unknown("not archived", reason);
  const lacks = (channel: Channel) => unseen(reasons[channel] ?? NEVER_KEPT[channel]);
  const hasTables = ({ tables }: ArchivedState) => Object.keys(tables).length > 0;

  const absent: Observation["absent"] = {};
  if (!states.some(hasTables)) absent.state = lacks("state");
  if (Object.keys(deltas).length === 0) absent.delta = lacks("delta");
  if (!requests) absent.requests = lacks("requests");
  if (decoded === undefined) absent.decode = lacks("decode");
  if (verdictParts(verdict).size === 0) absent.verdict = lacks("verdict");
  if (!verdict) absent.tests = unseen(reasons.verdict ?? NEVER_KEPT.tests);
  else if (!verdict.tests && verdict.diagnostics === undefined) absent.tests = unseen(NEVER_KEPT.testNames);
  const { patch } = trace.archived;
  if (patch === undefined) absent.patch = unseen(NEVER_KEPT.patch);
  if (trace.steps.every(({ exitCode }) => exitCode === undefined)) {
    absent["exit-codes"] = unseen(NEVER_KEPT.exitCodes);
  }

  const partial: Observation["partial"] = {};
  if (reasons.state !== undefined) partial.state = unseen(reasons.state);
  if (reasons.delta !== undefined) partial.delta = unseen(reasons.delta);

  const unrecorded = trace.steps.map(({ answers }) => answers).find((answers) => answers && "unknown" in answers);
  if (unrecorded && "unknown" in unrecorded) partial.requests = unseen(unrecorded.unknown);

  return {
    steps: trace.steps.map(({ output, skip }) => {
      if (skip !== undefined) return unseen(skip);
      return "unknown" in output ? unseen(output.unknown) : output;
    }),
    commands: trace.steps.map(({ action, exitCode, timedOut }) =>
      action.kind === "cell" ? { code: action.code, exitCode, timedOut } : undefined,
    ),
    patch,
    states: states.filter((state) => state.whole || hasTables(state)),
    deltas: [{ after: trace.steps.length, streams: deltas }],
    requests,
    recordedRequests: trace.answers && trace.steps.map((step) => step.requests),
    decoded,
    verdict,
    gap: firstGap(trace),
    absent,
    partial,
    unseen,
  };
}

type Seen = Omit<Evidence, "conditions" | "deviations" | "seconds">;

/** For something that the attempt did not see: because it ended first, or else for the reason `otherwise`. */
export function notSeen({ ending, reason }: Seen, otherwise: string): Unknown {
  return ending === "complete" ? unknown("not observed", otherwise) : unknown("censored", reason ?? ending);
}

/** We do not know what the server would have said to a request that was never recorded, nor what that led to. */
export function missingAnswer({ steps }: Pick<Seen, "steps">): Gap | undefined {
  const index = steps.findIndex((step) => step?.unanswered);
  if (index < 0) return undefined;
  return { after: index + 1, reason: `the HAR file has no answer to ${steps[index]?.unanswered}`, lostSteps: true };
}

/** `length` is the number of steps that the attempt was to run. */
export function observeAttempt(evidence: Seen, length: number): Observation {
  const { start, snapshots, decoded, verdict, oracleApart, unavailable } = evidence;
  const unseen = (reason: string) => notSeen(evidence, reason);
  const states = snapshots.flatMap(({ after, tables }) => (tables ? [{ after, tables, whole: true }] : []));
  const deltas = snapshots.flatMap(({ after, deltas: streams, explicitDeltas }) =>
    streams ? [{ after, streams, secondExport: explicitDeltas }] : [],
  );
  const ran = evidence.steps.filter((step) => step !== null);

  const absent: Observation["absent"] = {};
  if (states.length === 0) absent.state = unseen(NO_STATE);
  if (deltas.length === 0) absent.delta = unseen(NO_STREAMS);
  if (ran.length > 0 && ran.every((step) => !step.requests)) {
    absent.requests = unseen("the environment shows no requests");
  }
  if (decoded === undefined) absent.decode = unseen(unavailable?.decode ?? "nothing was decoded");
  if (!verdict) absent.verdict = absent.tests = unseen(unavailable?.verdict ?? "no verdict was given");
  const commands = evidence.steps.map((step) => step?.command && { ...step.command, timedOut: step.timedOut });
  if (!commands.some(Boolean)) absent["exit-codes"] = unseen("the environment ran no shell command");
  if (!commands[length - 1]) absent.patch = unseen("the last step was not run as a shell command");

  const partial: Observation["partial"] = {};
  // Even a run without calls matches only if its environment could be built.
  if (!start) partial.output = unseen("the environment was not constructed");
  if (!start || evidence.steps.length < length) partial.requests = unseen("a step was not run");
  if (!snapshots.some(({ after }) => after === length)) {
    partial.state = partial.delta = unseen("the last step was not reached");
  }

  const steps = Array.from({ length }, (_, index) => {
    const step = evidence.steps[index];
    if (!step) return unseen("the step was not run");
    const { output: text, isError, exception, unanswered, reworded } = step;
    const doubts = { ...(unanswered && { unanswered: true }), ...(reworded && { reworded }) };
    return { text, isError, exception, requests: step.requests?.map(({ request }) => request), ...doubts };
  });
  return {
    steps,
    commands,
    states,
    deltas,
    decoded,
    verdict,
    oracleApart,
    gap: missingAnswer(evidence),
    isFitted: evidence.recovery && true,
    gaveUp: evidence.recovery?.gaveUp,
    absent,
    partial,
    unseen,
  };
}

/**
 * An attempt that is to be compared with another attempt. Both come from one environment, so state, streams or tests
 * that only one of them shows are a difference. The checker's diagnostics are no part of the verdict, and are left out.
 */
export function observeRepetition(evidence: Seen, length: number): Observation {
  const snapshots = evidence.snapshots.map(({ after, tables = {}, deltas = {} }) => ({ after, tables, deltas }));
  const verdict = evidence.verdict && {
    ...evidence.verdict,
    tests: evidence.verdict.tests ?? [],
    diagnostics: undefined,
  };
  return observeAttempt({ ...evidence, snapshots, verdict, recovery: undefined }, length);
}

/** Some actions on a live session and the snapshot after them, to be compared with the same on another. */
export function observeActions(steps: StepResult[], snapshot: Snapshot = {}): Observation {
  const snapshots = [{ ...snapshot, after: steps.length }];
  return observeRepetition({ ending: "complete", start: {}, steps, snapshots }, steps.length);
}
