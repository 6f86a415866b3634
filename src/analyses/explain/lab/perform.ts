/** Carries out one setup. */
import type { Evidence } from "../../../core/environment/evidence.js";
import type { Session } from "../../../core/environment/session.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { stringifyJson } from "../../../core/trace/json.js";
import type { Action, Trace } from "../../../core/trace/trace.js";
import type { Script } from "../../../replay/attempt.js";
import { scriptOf } from "../../../replay/replay-trace.js";
import type { AttemptRequest, Runner } from "../../../replay/runner.js";
import { replaceWords } from "../compare/hunks.js";
import { type Inspection, type Setup, type Trial, timeAt } from "./setup.js";

/** How much to observe. Each includes the one before it, and costs more. */
export type Depth = "outputs" | "state" | "verdict";

export interface Experiment {
  spec: EnvironmentSpec;
  trace: Trace;
  setup: Setup;
  depth: Depth;
  /** The cases that the setup names in `after`. */
  earlier: Trace[];
}

function renamed(action: Action, renames: Setup["renames"]): Action {
  if (!renames?.length) return action;
  const names = new Map(renames);
  const rename = (text: string) => replaceWords(text, (word) => names.get(word) ?? word);
  return action.kind === "cell"
    ? { ...action, code: rename(action.code) }
    : { ...action, arguments: rename(action.arguments) };
}

function arranged(trace: Trace, { order, renames }: Setup): Trace {
  const steps = order?.flatMap((index) => trace.steps[index] ?? []) ?? trace.steps;
  return { ...trace, steps: steps.map((step) => ({ ...step, action: renamed(step.action, renames) })) };
}

/** A call's failure needs no handling here: it ends the session, so that the next step says why. */
function intervene(session: Session, step: number, setup: Setup, answers: Trial["answers"]): void {
  const inspect = ({ name, arguments: given = {} }: Omit<Inspection, "step">) =>
    session.inspect(name, stringifyJson(given)).then(
      ({ value }) => Object.assign(answers, { [name]: value }),
      () => {},
    );
  const marks = (setup.marks ?? []).filter((mark) => mark.step === step);
  const lastTick = marks.findLast(({ source }) => source === "clock");
  if (lastTick) {
    void session.set({ clock: Array.from({ length: lastTick.read + 1 }, (_, read) => timeAt(setup, { step, read })) });
  }
  for (const { source, read, value } of marks.filter((mark) => mark.source !== "clock")) {
    if (read > 0) inspect({ name: "switch", arguments: { source, afterReads: read, seed: value } });
    else void session.set(source === "rng" ? { seed: value } : { entropySeed: value });
  }
  for (const inspection of setup.inspections ?? []) if (inspection.step === step) inspect(inspection);
}

export function requestFor(spec: EnvironmentSpec, { conditions, repeat }: Setup): AttemptRequest {
  return { spec, conditions, repetition: repeat === 1 ? 2 : 1 };
}

/** The script that observes a trace to the given depth. */
export function scriptTo(depth: Depth, trace: Trace): Script {
  const { grade, snapshotsAfter, ...script } = scriptOf(trace);
  return {
    ...script,
    snapshotsAfter: depth === "outputs" ? new Set() : snapshotsAfter,
    grade: depth === "verdict" && grade ? { ...grade, inPlace: true } : undefined,
  };
}

export async function perform(runner: Runner, { spec, trace, setup, depth, earlier }: Experiment): Promise<Trial> {
  const { order, inspections = [] } = setup;
  const answers: Trial["answers"] = {};
  const scripts = earlier.map((each): Script => ({ ...scriptTo("outputs", each), review: undefined }));
  const atStart = inspections.find(({ step }) => step === 0);
  // An inspection at the start compares with how the process was before the earlier cases ran.
  if (scripts[0] && atStart) {
    scripts[0].intervene = (session, step) => {
      if (step === 0) void session.inspect("remember", stringifyJson(atStart.arguments ?? {}));
    };
  }
  scripts.push({
    ...scriptTo(depth, arranged(trace, setup)),
    intervene: (session, step) => intervene(session, 1 + (order?.[step - 1] ?? step - 1), setup, answers),
  });
  const evidence = (await runner.attemptsInOneProcess(requestFor(spec, setup), scripts)).at(-1) as Evidence;
  if (order) evidence.steps = order.map((_, index) => evidence.steps[order.indexOf(index)] ?? null);
  return { setup, evidence, answers };
}
