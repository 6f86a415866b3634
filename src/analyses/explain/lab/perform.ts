/** Carries out one setup. */
import type { Evidence } from "../../../core/environment/evidence.js";
import { Censored, type Session } from "../../../core/environment/session.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { stringifyJson } from "../../../core/trace/json.js";
import type { Action, Trace } from "../../../core/trace/trace.js";
import { oracleTasks, runTasks, stepTasks } from "../../../replay/replay-trace.js";
import { emptyEvidence, type Runner } from "../../../replay/runner.js";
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
function intervene(session: Session, step: number, { setup, answers }: Trial): void {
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

function overriding(session: Session, members: Partial<Session>): Session {
  const memberOf = (name: keyof Session) => {
    const member = members[name] ?? session[name];
    return typeof member === "function" ? member.bind(session) : member;
  };
  return new Proxy(session, { get: (_, name) => memberOf(name as keyof Session) });
}

/**
 * Runs cases one after another in a single process, as a harness does that isolates nothing. `each` is given the
 * session once a case's instance is being constructed. Gives what ended the session early, if anything did.
 */
export function inOneProcess(
  runner: Runner,
  { spec, depth, setup: { conditions, repeat } }: Pick<Experiment, "spec" | "setup" | "depth">,
  traces: Trace[],
  each: (session: Session, trace: Trace, index: number) => Promise<void>,
): Promise<Censored | undefined> {
  return runner.schedule(async () => {
    let session: Session | undefined;
    try {
      for (const [index, trace] of traces.entries()) {
        const start = { task: trace.task, settings: trace.settings, conditions };
        const started = session?.reopen(start);
        session ??= await runner.session({ ...start, spec, repetition: repeat === 1 ? 2 : 1 });
        const view = { ...(started && { started }), ...(depth === "outputs" && { snapshot: async () => ({}) }) };
        await each(overriding(session, view), trace, index);
      }
      return undefined;
    } catch (error) {
      if (error instanceof Censored) return error;
      throw error;
    } finally {
      await session?.end();
    }
  });
}

export async function perform(runner: Runner, experiment: Experiment): Promise<Trial> {
  const { spec, setup, depth, earlier } = experiment;
  const graded = depth === "verdict";
  const trace = arranged(experiment.trace, setup);
  const evidence: Evidence = emptyEvidence(setup.conditions);
  const trial: Trial = { setup, evidence, answers: {} };
  const beforeStep = (session: Session, index: number) =>
    intervene(session, 1 + (setup.order?.[index] ?? index), trial);
  const gradedHere = graded && !spec.separateOracle;

  let censored = await inOneProcess(runner, experiment, [...earlier, trace], async (session, each, index) => {
    if (index < earlier.length) {
      // An inspection at the start compares with how the process was before the earlier cases ran.
      const [inspection] = (setup.inspections ?? []).filter(({ step }) => step === 0);
      if (index === 0 && inspection) void session.inspect("remember", stringifyJson(inspection.arguments ?? {}));
      await session.started;
      await Promise.all(each.steps.flatMap(({ action, skip }) => (skip === undefined ? [session.step(action)] : [])));
      return;
    }
    intervene(session, 0, trial);
    const oracle = gradedHere ? oracleTasks(session, trace, evidence, "spent") : [];
    const afterSteps = () => {
      intervene(session, trace.steps.length + 1, trial);
      return async () => {};
    };
    await runTasks([...stepTasks(session, trace, evidence, { beforeStep }), afterSteps, ...oracle]);
  });
  if (graded && !gradedHere) {
    censored ??= await inOneProcess(runner, experiment, [trace], (session) => {
      intervene(session, 0, trial);
      return runTasks(oracleTasks(session, trace, evidence, "apart"));
    });
  }
  if (censored) Object.assign(evidence, censored.censor);
  const { order } = setup;
  if (order) evidence.steps = order.map((_, index) => evidence.steps[order.indexOf(index)] ?? null);
  return trial;
}
