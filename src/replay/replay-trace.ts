/** Turns a trace into a script. The archived outputs stay here, where they only decide whether an attempt goes on. */
import type { Evidence } from "../core/environment/evidence.js";
import type { Limits, Runtime } from "../core/environment/spec.js";
import type { Renaming } from "../core/environment/tape.js";
import { NO_ANSWERS } from "../core/http/exchange.js";
import { errorFlagsDiffer, sameOutput } from "../core/trace/output.js";
import type { Step, Trace } from "../core/trace/trace.js";
import type { Script } from "./attempt.js";
import type { HostRequest } from "./host.js";
import { renamingIds } from "./renaming.js";
import type { Runner } from "./runner.js";

export interface ScriptOptions {
  /** Stops at the first output that differs from the archive's. */
  stopEarly?: boolean;
  /** Censors an output that differs from the archive's and looks like an error that our sandbox caused. */
  blameSandbox?: boolean;
  /** Under control R: the ids for which the replay's own stand in. */
  renaming?: Renaming;
}

function reviewAgainst(steps: Step[], { stopEarly, blameSandbox }: ScriptOptions): Script["review"] {
  return (result, index, blame) => {
    const { output, timedOut } = steps[index] as Step;
    if (!result.command && Boolean(timedOut) !== Boolean(result.timedOut)) {
      const side = result.timedOut ? "replay" : "archive";
      return { ending: "resource", reason: `the environment's own timeout fired in the ${side} only` };
    }
    // A framework's fixed sentence equals the archive's whatever the error was, so it cannot clear the sandbox.
    const hidden = blameSandbox && result.exception && !blame(result.output) && blame(result.exception);
    if (hidden) return { ending: "infrastructure", reason: `${hidden} (the framework hid the tool's error)` };
    if ("text" in output && sameOutput(output.text, result.output) && !errorFlagsDiffer(output, result))
      return undefined;
    const reason = blameSandbox && !result.command ? blame(result.output) : undefined;
    if (reason) return { ending: "infrastructure", reason };
    if (!stopEarly || !("text" in output)) return undefined;
    return { ending: "stopped", reason: "stopped at the first difference (--stop-early)" };
  };
}

/** A trace's actions and its oracle, with a snapshot at the end and wherever the archive has a state. */
export function scriptOf({ task, settings, steps, archived, answers }: Trace, options: ScriptOptions = {}): Script {
  const { renaming } = options;
  return {
    task,
    settings,
    actions: steps.map(({ action, skip }) => (skip === undefined ? action : null)),
    answers: answers && [
      answers,
      ...steps.flatMap((step) => (step.skip === undefined ? (step.answers ?? NO_ANSWERS) : [])),
    ],
    snapshotsAfter: new Set([steps.length, ...(archived.states ?? []).map(({ after }) => after)]),
    grade: { decode: archived.decoded !== undefined },
    review: reviewAgainst(steps, options),
    stepByStep: options.stopEarly,
    ...(renaming &&
      (renaming.loosely || renaming.ids.length > 0) && { wrap: (session) => renamingIds(session, steps, renaming) }),
  };
}

export interface ReplayRequest extends HostRequest, Pick<ScriptOptions, "stopEarly" | "renaming"> {
  trace: Trace;
  /** In place of the runner's. */
  limits?: Partial<Limits>;
}

/** One attempt at a trace, as an audit makes it. */
export function replayTrace(
  runner: Runner,
  { trace, stopEarly, renaming, ...request }: ReplayRequest,
): Promise<Evidence> {
  const script = scriptOf(trace, { stopEarly, renaming, blameSandbox: true });
  const everyStep = request.spec.snapshotEachStep ? trace.steps.map((_, index) => index + 1) : [];
  return runner.attempt(request, { ...script, snapshotsAfter: new Set([...script.snapshotsAfter, ...everyStep]) });
}

/** A live session after the first `at` steps of a trace, and what those showed. End the session. May throw Censored. */
export function restoreTrace(
  runner: Runner,
  { renaming, ...request }: HostRequest & Pick<ScriptOptions, "renaming">,
  trace: Trace,
  at: number,
) {
  return runner.restore(request, scriptOf({ ...trace, steps: trace.steps.slice(0, at) }, { renaming }));
}

/** Whatever makes an audit's attempts: this machine, or workers behind a queue. */
export interface Attempts {
  /** How many attempts are worth having under way. */
  readonly jobs: number;
  /** What ran, by hash. */
  readonly runtimes: ReadonlyMap<string, Runtime>;
  replay(request: ReplayRequest): Promise<Evidence>;
  close(): Promise<void>;
}

export function onThisMachine(runner: Runner): Attempts {
  const { jobs, runtimes } = runner;
  return { jobs, runtimes, replay: (request) => replayTrace(runner, request), close: () => runner.close() };
}
