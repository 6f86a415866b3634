import { DEFAULT_SEED } from "../../../core/control.js";
import type { Evidence } from "../../../core/environment/evidence.js";
import type { Conditions } from "../../../core/environment/protocol.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { EMPTY_TAPE, type Primitive } from "../../../core/environment/tape.js";
import type { Trace } from "../../../core/trace/trace.js";
import { drawsOf, type PlacedDraw } from "../../../recover/draws.js";
import type { Fit } from "../../../recover/recover.js";
import { departures, TextDifference } from "../compare/difference.js";
import { type Expectation, expectedOutput } from "../compare/expectations.js";
import { type Depth, type Experiment, type Setup, type Source, withConditions } from "./experiment.js";
import type { Lab } from "./lab.js";
import { keyOfExperiment } from "./notebook.js";
import type { Recovered } from "./recovered.js";

export class BudgetSpent extends Error {}

/** No harness is likely to have used this seed, so pinning to it does not restore a value by accident. */
export const ARBITRARY_SEED = 741_103_597;

export const machineZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The experiments on one case under one control, within a budget. */
export class Investigation {
  /** The conditions of the audit's first attempt. A field is null if the control did not pin it. */
  readonly declared: Conditions;
  readonly outputs: Expectation[];
  private readonly asked = new Set<string>();

  constructor(
    readonly lab: Lab,
    readonly trace: Trace,
    readonly spec: EnvironmentSpec,
    /** The audit's attempts under this control, of which there is at least one. */
    readonly attempts: Evidence[],
    /** How much each experiment must observe to see every difference. */
    readonly depth: Depth,
    /** The case's experiments so far, which its controls share. */
    private readonly experiments: Map<string, Promise<Experiment>>,
    readonly recovered: Recovered,
  ) {
    this.declared = (attempts[0] as Evidence).conditions;
    this.outputs = trace.steps.flatMap(({ output, skip }, index) =>
      skip === undefined && "text" in output ? [expectedOutput(index + 1, output.text, output.isError)] : [],
    );
  }

  /** Runs an experiment, unless the same setup was run before. Throws BudgetSpent when the budget is used up. */
  async run(setup: Setup, spec = this.spec): Promise<Experiment> {
    const { depth, experiments } = this;
    const key = keyOfExperiment(setup, depth);
    if (!this.asked.has(key) && this.asked.size >= this.lab.budget) throw new BudgetSpent();
    this.asked.add(key);
    const experiment = experiments.get(key) ?? this.lab.run(spec, this.trace, setup, depth);
    experiments.set(key, experiment);
    return experiment;
  }

  /** The audit's first attempt again, with everything pinned that its control left alone. */
  async pinned(): Promise<Experiment> {
    const { declared, attempts } = this;
    if (declared.tape) return this.run({ conditions: declared, renamed: attempts[0]?.recovery?.ids });
    const drew = attempts.some(({ start, steps }) => steps.some((step) => step && step.rng !== start?.rng));
    const conditions = {
      ...declared,
      seed: declared.seed ?? ARBITRARY_SEED,
      // The fitter works in UTC. Naming the machine's zone where that is UTC too lets both share their hosts.
      timezone: declared.timezone ?? (machineZone() === "UTC" ? "UTC" : null),
      // If nothing draws a random value, reseeding has no effect, so N and C can share their experiments.
      reseedEachStep: declared.reseedEachStep && (drew || attempts.some(({ start }) => start?.reads)),
      clock: declared.clock ?? Math.floor(Date.parse(this.lab.audit.plan.started) / 1000) * 1e6,
      entropySeed: declared.entropySeed ?? ARBITRARY_SEED,
      ...((await this.drawsUnseen()) && { tape: EMPTY_TAPE }),
    };
    const experiment = await this.run({ conditions });
    // An environment that waits for the wall clock never ends under a frozen one.
    const hung = experiment.evidence.ending === "resource" && attempts.some(({ ending }) => ending === "complete");
    return hung ? this.run(withConditions(experiment.setup, { clock: declared.clock })) : experiment;
  }

  /** The values of one source that the fitter put on the tape. Only a replay from the tape says whose each is. */
  async fittedDraws(source: Source): Promise<PlacedDraw[]> {
    const draws = await this.drawsOnTape(await this.recovered.fit());
    return draws.filter((draw) => draw.source === source);
  }

  private async drawsOnTape({ conditions, recovery }: Fit): Promise<PlacedDraw[]> {
    if (Object.keys(conditions.tape?.phases ?? {}).length === 0) return [];
    const { evidence } = await this.run({ conditions, renamed: recovery.ids });
    return drawsOf(evidence).filter(({ key }) => {
      const [phase = "", primitive, at] = key.split(" ");
      return typeof conditions.tape?.phases[phase]?.[primitive as Primitive]?.[Number(at)] === "string";
    });
  }

  /** Whether the run draws where only a tape can see and pin it, as SQLite's own random() and 'now' do. */
  private async drawsUnseen(): Promise<boolean> {
    const { known } = this.recovered;
    return (known ? await this.drawsOnTape(known) : []).some(({ api }) => /sql/i.test(api));
  }

  /** Whether the environment's own code has this in it. That shows only that it may be used. */
  readonly usesInSource = (pattern: RegExp): boolean =>
    pattern.test(this.lab.sourceOf(this.attempts[0]?.runtime?.hash));

  /** The seed that the trace declares, or the default one. */
  get declaredSeed(): number {
    const { seed } = this.trace.settings;
    return typeof seed === "number" ? seed : DEFAULT_SEED;
  }

  /** Whether `experiment` keeps all that the base had right, both in this value and in the first `steps` outputs. */
  keeps(difference: TextDifference, experiment: Experiment, steps = difference.expectation.after): boolean {
    return !difference.isBrokenBy(experiment) && !this.breaksOutputs(difference.base, experiment, steps);
  }

  breaksOutputs(base: Experiment, experiment: Experiment, steps = this.trace.steps.length): boolean {
    const changed = this.outputs.filter(
      (expectation) =>
        expectation.after <= steps && expectation.observe(base.evidence) !== expectation.observe(experiment.evidence),
    );
    return changed.some((expectation) => new TextDifference(expectation, base).isBrokenBy(experiment));
  }

  printsAsArchived(experiment: Experiment): boolean {
    return this.outputs.every((expectation) => departures(expectation, experiment)?.length === 0);
  }
}
