import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { CONTROLS, type Control, conditionsFor } from "../core/control.js";
import type { Evidence } from "../core/environment/evidence.js";
import type { Limits } from "../core/environment/spec.js";
import { type Execution, plannedControls } from "../core/store/plan.js";
import type { Derivation, StoredAttempt, StoredAudit, StoredCase } from "../core/store/stored-audit.js";
import type { Trace } from "../core/trace/trace.js";
import { standInForR } from "../recover/worth-searching.js";
import { unmadeAttempt } from "../replay/attempt.js";
import { limitsFor } from "../replay/limits.js";
import type { Attempts } from "../replay/replay-trace.js";
import { InputError } from "../support/errors.js";
import { questionAssumptions } from "./assumed-settings.js";
import type { Environments } from "./environments.js";
import { recoveredIn, recoverRun, replayRecovered } from "./recover-case.js";
import { plainTwinOf, standInForReseeding } from "./reseeding.js";

export interface Watcher {
  /** Called as each case's attempts are all in, which need not be in order. */
  onCase?: (finished: StoredCase) => void;
  signal?: AbortSignal;
}

/** A repetition is tried again unless it is complete, or the same cap or rule would only end it again. */
function worthTrying(tries: StoredAttempt[], limits: Limits | undefined, stopEarly: boolean): boolean {
  const raised = (before?: Limits) =>
    !before ||
    !limits ||
    limits.stepTimeout > before.stepTimeout ||
    limits.attemptTimeout > before.attemptTimeout ||
    limits.memoryMib > before.memoryMib;
  return tries.every(({ evidence: { ending }, ...earlier }) => {
    if (ending === "resource") return raised(earlier.limits);
    return ending === "stopped" ? earlier.stopEarly && !stopEarly : ending === "infrastructure";
  });
}

/** Makes every attempt that the audit still lacks, and stores each as it ends. */
export async function runAttempts(
  audit: StoredAudit,
  execution: Execution,
  replayer: { runner: Attempts; environments: Environments },
  watcher: Watcher,
) {
  const { runner, environments } = replayer;
  const { stopEarly = false } = execution;
  const resuming = audit.attemptCount() > 0;
  const earlier = audit.runtimes();
  const stored = new Map(earlier.map(({ hash, sources }) => [hash, Object.keys(sources).length]));

  // Repetitions share no host, so each keeps to its part of the jobs. Otherwise each would start a host for every job.
  const { repeat } = audit.plan;
  const shares = Array.from({ length: repeat }, () => pLimit(Math.ceil(runner.jobs / repeat)));

  function keepRuntime({ runtime: used }: Evidence): void {
    const runtime = used && runner.runtimes.get(used.hash);
    if (!runtime) return;
    const namesakes = earlier.filter(({ name }) => name === runtime.name);
    if (namesakes.length > 0 && namesakes.every(({ hash }) => hash !== runtime.hash)) {
      throw new InputError(`${runtime.name} has changed since this audit began. Audit anew, without --resume.`);
    }
    const sources = Object.keys(runtime.sources).length;
    if (sources > (stored.get(runtime.hash) ?? -1)) audit.addRuntime(runtime);
    stored.set(runtime.hash, Math.max(sources, stored.get(runtime.hash) ?? 0));
  }

  async function runCase(trace: Trace): Promise<void> {
    const attempts = resuming ? audit.attempts(trace.id).filter(({ derivedFrom }) => !derivedFrom) : [];
    const spec = await environments.specFor(trace).catch((error) => {
      if (error instanceof InputError) return error;
      throw error;
    });
    const limits = spec instanceof InputError ? undefined : limitsFor(spec, execution.limits);
    const evidenceUnder = (name: string) =>
      attempts.filter(({ control }) => control === name).map((each) => each.evidence);

    async function runControl(control: Control): Promise<void> {
      const repetitions = shares.map((inTurn, index) => ({ inTurn, repetition: index + 1 }));
      const due = repetitions.filter(({ repetition }) => {
        const tries = attempts.filter((each) => each.control === control.name && each.repetition === repetition);
        return worthTrying(tries, limits, stopEarly);
      });
      if (due.length === 0) return;
      const attempt = await attemptMaker(control);
      await Promise.all(
        due.map(async ({ inTurn, repetition }) => {
          const evidence = await inTurn(attempt, repetition);
          // An attempt that was interrupted is not stored, so that --resume makes it again.
          if (halted()) return;
          keepRuntime(evidence);
          const made = { control: control.name, repetition, limits, stopEarly, evidence };
          audit.addAttempt(trace.id, made);
          attempts.push(made);
        }),
      );
    }

    async function attemptMaker(control: Control): Promise<(repetition: number) => Promise<Evidence>> {
      const conditions = (repetition: number) => conditionsFor(control, trace.settings, repetition);
      if (spec instanceof InputError) {
        const censor = { ending: "infrastructure", reason: spec.message, setup: true } as const;
        return async (repetition) => unmadeAttempt(conditions(repetition), censor);
      }
      const request = { spec, trace, limits: execution.limits };
      if (!control.recovers) {
        return async (repetition) => {
          const attempt = { ...request, conditions: conditions(repetition), repetition, stopEarly };
          return questionAssumptions(runner, attempt, await runner.replay(attempt));
        };
      }
      // The repetitions of a resumed audit share the tape that a complete one had.
      const complete = evidenceUnder(control.name).find(({ ending }) => ending === "complete");
      const recovered = (complete && recoveredIn(complete)) ?? (await recoverRun(runner, request));
      return async (repetition) => {
        const evidence = await replayRecovered(runner, { ...request, repetition, stopEarly }, recovered);
        return questionAssumptions(runner, { ...request, conditions: evidence.conditions, repetition }, evidence);
      };
    }

    async function deriveOrRun(control: Control, derivation: Derivation | undefined): Promise<void> {
      if (!derivation) return runControl(control);
      const latest = resuming && audit.derivations(trace.id).findLast((each) => each.control === control.name);
      if (!isDeepStrictEqual(latest, derivation)) audit.addDerivation(trace.id, derivation);
    }

    const planned = plannedControls(audit.plan);
    const declared = planned.filter(({ recovers }) => !recovers);
    await Promise.all(
      declared
        .filter((control) => !plainTwinOf(control, declared))
        .map(async (control) => {
          await runControl(control);
          const twins = halted() ? [] : declared.filter((other) => plainTwinOf(other, declared) === control);
          for (const twin of twins) await deriveOrRun(twin, standInForReseeding(twin, control, attempts, audit.plan));
        }),
    );
    if (!halted() && (audit.plan.goesOnToR || planned.some(({ recovers }) => recovers))) {
      await deriveOrRun(CONTROLS.R, standInForR(trace, evidenceUnder, audit.plan.goesOnToR ?? false));
    }
    if (!halted()) watcher.onCase?.({ trace, attempts });
  }

  let failure: { error: unknown } | undefined;
  const halted = () => failure !== undefined || watcher.signal?.aborted === true;
  const traces = audit.traces();
  // More lanes than jobs, so that the next attempts are already waiting while a case is being stored.
  const lanes = Array.from({ length: runner.jobs + 1 }, async () => {
    try {
      for (let next = traces.next(); !next.done && !halted(); next = traces.next()) await runCase(next.value);
    } catch (error) {
      failure ??= { error };
      await runner.close();
    }
  });
  await Promise.all(lanes);
  audit.flush();
  if (failure) throw failure.error;
}
