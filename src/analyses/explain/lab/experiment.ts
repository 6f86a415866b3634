/** One experiment: the setup that it varies, and how that becomes an attempt. */
import type { Evidence } from "../../../core/environment/evidence.js";
import type { Conditions, Read } from "../../../core/environment/protocol.js";
import type { Session } from "../../../core/environment/session.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import type { RenamedId, Tape } from "../../../core/environment/tape.js";
import { type Json, stringifyJson } from "../../../core/trace/json.js";
import type { Settings, Trace } from "../../../core/trace/trace.js";
import { type PlacedDraw, tapeOf } from "../../../recover/draws.js";
import type { Script } from "../../../replay/attempt.js";
import { renamingIds } from "../../../replay/renaming.js";
import { scriptOf } from "../../../replay/replay-trace.js";
import type { AttemptRequest, Runner } from "../../../replay/runner.js";

export type Source = Read["source"];

/** One read of a source, by its step (from 1) and its position among the reads of that step (from 0). */
export interface ReadPosition {
  step: number;
  read: number;
}

/** From this read on, the clock shows `value`, or the generator or entropy is seeded with it. */
export interface Override extends ReadPosition {
  source: Source;
  value: number;
}

/** A question for the host's own process, which is asked before `step`. Step 0 is right after the constructor. */
export interface Inspection {
  step: number;
  name: string;
  arguments?: Json;
}

/** Everything that an experiment holds fixed or varies. Plain data, so that it is its own key and can be stored. */
export interface Setup {
  conditions: Conditions;
  marks?: Override[];
  inspections?: Inspection[];
  /** The steps' indexes, in the order in which they are to run. */
  order?: number[];
  /** The ids of the cases that run first, in the same process. */
  after?: string[];
  /** The archive's ids for which the replay's own stand in. */
  renamed?: RenamedId[];
  /** The value of LC_ALL. */
  locale?: string;
  /** The label of another version of the environment. */
  version?: string;
  /** In place of the run's own. */
  settings?: Settings;
  /** Distinguishes repeats of one setup. Repeat 1 runs on another host, to show what varies at import. */
  repeat?: number;
}

/** An experiment that was made. Its evidence has the steps in the archive's order, however they ran. */
export interface Experiment {
  setup: Setup;
  evidence: Evidence;
  /** What each inspection answered, by name. */
  answers: Record<string, string | undefined>;
}

export const comparePositions = (one: ReadPosition, other: ReadPosition) =>
  one.step - other.step || one.read - other.read;

export function withConditions(setup: Setup, changes: Partial<Conditions>): Setup {
  return { ...setup, conditions: { ...setup.conditions, ...changes } };
}

/** Puts draws on the setup's tape, in place of what it has at their places. */
export function withDraws(setup: Setup, draws: PlacedDraw[]): Setup {
  if (draws.length === 0) return setup;
  const known = Object.entries(setup.conditions.tape?.phases ?? {}).flatMap(([phase, lists]) =>
    Object.entries(lists).flatMap(([primitive, values = []]) =>
      values.flatMap((value, at) => (value === null ? [] : [{ key: `${phase} ${primitive} ${at}`, value }])),
    ),
  );
  return withConditions(setup, { tape: tapeOf(new Map([...known, ...draws].map(({ key, value }) => [key, value]))) });
}

export function withInspection(setup: Setup, inspection: Inspection): Setup {
  return { ...setup, inspections: [...(setup.inspections ?? []), inspection] };
}

/** The time that the clock shows at a read. */
export function timeAt({ conditions, marks = [] }: Setup, position: ReadPosition): number {
  const override = marks.findLast((each) => each.source === "clock" && comparePositions(each, position) <= 0);
  return override?.value ?? conditions.clock ?? Date.now() * 1000;
}

/** How much to observe. Each includes the one before it, and costs more. */
export type Depth = "outputs" | "state" | "verdict";

export interface ExperimentRequest {
  spec: EnvironmentSpec;
  trace: Trace;
  setup: Setup;
  depth: Depth;
  /** The cases that the setup names in `after`. */
  earlier: Trace[];
}

function arranged(trace: Trace, { order, settings }: Setup): Trace {
  const steps = order?.flatMap((index) => trace.steps[index] ?? []) ?? trace.steps;
  return { ...trace, steps, settings: { ...trace.settings, ...settings } };
}

/** A tape's phases are numbered as the steps run, so in another order each step takes its values along. */
function withTapeArranged({ steps }: Trace, setup: Setup): Setup {
  const { order, conditions } = setup;
  if (!order || !conditions.tape) return setup;
  const runs = (index: number) => steps[index]?.skip === undefined;
  const issued = [...steps.keys()].filter(runs);
  const phases: Tape["phases"] = { ...conditions.tape.phases };
  for (const [at, index] of order.filter(runs).entries()) {
    phases[at + 1] = conditions.tape.phases[issued.indexOf(index) + 1] ?? {};
  }
  return withConditions(setup, { tape: { ...conditions.tape, phases } });
}

/** What a draw chose from can be long, and only the fitter needs it. */
function dropOptions({ start, steps }: Evidence): void {
  for (const draws of [start?.importDraws, start?.draws, ...steps.map((step) => step?.draws)]) {
    for (const draw of draws ?? []) Object.assign(draw, { options: undefined, shares: undefined });
  }
}

/** A call's failure needs no handling here: it ends the session, so that the next step says why. */
function intervene(session: Session, step: number, setup: Setup, answers: Experiment["answers"]): void {
  const inspect = ({ name, arguments: given = {} }: Omit<Inspection, "step">) =>
    session.inspect(name, stringifyJson(given)).then(
      ({ value }) => Object.assign(answers, { [name]: value }),
      () => {},
    );
  const marks = (setup.marks ?? []).filter((override) => override.step === step);
  const lastTick = marks.findLast(({ source }) => source === "clock");
  if (lastTick) {
    void session.set({ clock: Array.from({ length: lastTick.read + 1 }, (_, read) => timeAt(setup, { step, read })) });
  }
  for (const { source, read, value } of marks.filter((override) => override.source !== "clock")) {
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

export async function runExperiment(
  runner: Runner,
  { spec, trace, setup, depth, earlier }: ExperimentRequest,
): Promise<Experiment> {
  const { order, renamed = [], inspections = [] } = setup;
  const answers: Experiment["answers"] = {};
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
    ...(renamed.length > 0 && { wrap: (session) => renamingIds(session, trace.steps, { ids: renamed }) }),
  });
  const request = requestFor(spec, withTapeArranged(trace, setup));
  const evidence = (await runner.attemptsInOneProcess(request, scripts)).at(-1) as Evidence;
  dropOptions(evidence);
  if (order) evidence.steps = order.map((_, index) => evidence.steps[order.indexOf(index)] ?? null);
  return { setup, evidence, answers };
}
