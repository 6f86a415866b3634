/** Branching by hand: a stored run, restored to a step, that takes further actions. It never writes to the audit. */

import { restorePlugins } from "../../audit/plugins.js";
import { replayerFor } from "../../audit/prepare.js";
import { findCase, findControl } from "../../audit/results.js";
import { type CheckName, runCheck } from "../../core/contract/checks.js";
import { Masking } from "../../core/contract/masks.js";
import type { CheckResult } from "../../core/contract/outcome.js";
import { type Control, conditionsFor } from "../../core/control.js";
import type { Evidence } from "../../core/environment/evidence.js";
import type { StepResult } from "../../core/environment/protocol.js";
import { Censored, type Session } from "../../core/environment/session.js";
import type { Execution } from "../../core/store/plan.js";
import { StoredAudit } from "../../core/store/stored-audit.js";
import type { JsonText } from "../../core/trace/json.js";
import type { Tables } from "../../core/trace/state.js";
import type { Action, Trace, Verdict } from "../../core/trace/trace.js";
import { defined } from "../../core/trace-format/members.js";
import { restoreTrace } from "../../replay/replay-trace.js";
import type { Runner } from "../../replay/runner.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";

/** Caps and isolation are the audit's, but for those given here. */
export interface BranchOptions extends Omit<Execution, "stopEarly"> {
  /** How many steps to restore; all by default. */
  at?: number;
  /** One that the audit ran; its first by default. It stays in force for further actions. */
  control?: string;
  /** Plug-ins that the audit used. They must be named only if someone else made it, or they have moved. */
  plugins?: string[];
  progress?: (message: string) => void;
}

/** A match if every restored step printed what the archive holds, and nothing else that it holds of them differs. */
export type Fidelity = CheckResult & { check: CheckName };

function fidelityOf(trace: Trace, evidence: Evidence): Fidelity {
  const at = evidence.steps.length;
  const stepsUnknown = at < (trace.gapAfter ?? trace.steps.length) ? undefined : trace.stepsUnknown;
  const prefix = { ...trace, steps: trace.steps.slice(0, at), stepsUnknown };
  const run = (check: CheckName, of: Trace) => ({ ...runCheck(check, of, [[evidence]], new Masking()), check });
  const output = run("output", prefix);
  const others = (["state", "delta", "requests"] as const).map((check) => run(check, trace));
  return [output, ...others].find(({ outcome }) => outcome === "difference") ?? output;
}

export class Branch {
  /** Whether the restored prefix was faithful. */
  readonly fidelity: Fidelity;
  /** How many steps were restored. */
  readonly at: number;

  private constructor(
    readonly trace: Trace,
    readonly control: string,
    evidence: Evidence,
    private readonly live: { session: Session; runner: Runner; separateOracle?: boolean },
  ) {
    this.at = evidence.steps.length;
    this.fidelity = fidelityOf(trace, evidence);
  }

  /** Restores a case of the audit in `DIR` or `DIR@N`. Close the branch when done. */
  static async open(auditFolder: string, caseId: string, options: BranchOptions = {}): Promise<Branch> {
    const { trace, plan, control } = readCase(auditFolder, caseId, options.control);
    const { at = trace.steps.length } = options;
    if (!Number.isInteger(at) || at < 0 || at > trace.steps.length) {
      const { length } = trace.steps;
      throw new InputError(`${trace.id} has ${plural(length, "step")}, so choose a step from 0 to ${length}.`);
    }
    await restorePlugins(plan, options.plugins);
    const { limits, sandbox, allowNetwork, passEnv, fresh } = options;
    const execution = {
      ...plan.execution,
      ...defined({ sandbox, allowNetwork, passEnv, fresh }),
      limits: { ...plan.execution.limits, ...defined({ ...limits }) },
    };
    const { runner, environments } = replayerFor({ ...plan, execution }, { progress: options.progress });
    try {
      const spec = await environments.specFor(trace);
      const conditions = conditionsFor(control, trace.settings, 1);
      const { session, evidence } = await restoreTrace(runner, { spec, conditions, repetition: 1 }, trace, at);
      return new Branch(trace, control.name, evidence, { session, runner, separateOracle: spec.separateOracle });
    } catch (error) {
      await runner.close();
      if (!(error instanceof Censored)) throw error;
      const remedy = error.censor.setup ? "" : ". Choose an earlier step, or raise the cap.";
      throw new InputError(`${trace.id} cannot be restored to step ${at}: ${error.message}${remedy}`);
    }
  }

  /** The kinds of action that the environment takes. */
  get takes(): Action["kind"][] {
    const { methods } = this.live.session;
    return (["call", "cell"] as const).filter((kind) => methods.includes(kind === "call" ? "call" : "execute"));
  }

  /** Rejects with `Censored` if a cap or a crash ends the branch. */
  async step(action: Action): Promise<StepResult> {
    if (!this.takes.includes(action.kind)) throw new InputError(`this environment takes no ${action.kind}s`);
    return this.live.session.step(action);
  }

  /** Gives what the call printed. Pass JSON text where the spelling of numbers matters. */
  async call(tool: string, values: object | JsonText = {}): Promise<string> {
    const text = typeof values === "string" ? values : JSON.stringify(values);
    return (await this.step({ kind: "call", tool, arguments: text })).output;
  }

  /** Gives what the cell printed. */
  async execute(code: string): Promise<string> {
    return (await this.step({ kind: "cell", code })).output;
  }

  /** Undefined if the environment shows no state. */
  async state(): Promise<Tables | undefined> {
    return (await this.live.session.snapshot()).tables;
  }

  /** What the oracle says of the branch as it stands. */
  async verdict(): Promise<{ verdict?: Verdict; unknown?: string }> {
    if (this.live.separateOracle) return { unknown: "this oracle grades the archived calls, not a live state" };
    const { verdict, unknown } = await this.live.session.verdict();
    return { verdict, unknown };
  }

  async close(): Promise<void> {
    await this.live.session.end();
    await this.live.runner.close();
  }
}

function readCase(folder: string, id: string, controlName: string | undefined) {
  const audit = StoredAudit.open(folder);
  try {
    const { plan } = audit;
    const name = controlName === undefined ? plan.controls[0]?.name : findControl(audit, controlName);
    const control = plan.controls.find((each) => each.name === name) as Control;
    return { trace: findCase(audit, id).trace, plan, control };
  } finally {
    audit.close();
  }
}
