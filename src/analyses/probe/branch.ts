/** Branching by hand: a stored run, restored to a step, that takes further actions. It never writes to the audit. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { restorePlugins } from "../../audit/plugins.js";
import { replayerFor } from "../../audit/prepare.js";
import { inputsUnder } from "../../audit/recover-case.js";
import { findCase, findControl } from "../../audit/results.js";
import { type CheckName, runCheck } from "../../core/contract/checks.js";
import { Masking } from "../../core/contract/masks.js";
import type { CheckResult } from "../../core/contract/outcome.js";
import type { Control } from "../../core/control.js";
import type { Evidence } from "../../core/environment/evidence.js";
import type { StepResult } from "../../core/environment/protocol.js";
import { Censored, type Session } from "../../core/environment/session.js";
import type { Execution } from "../../core/store/plan.js";
import { StoredAudit } from "../../core/store/stored-audit.js";
import { keptConversation } from "../../core/trace/conversation.js";
import type { JsonObject, JsonText } from "../../core/trace/json.js";
import type { Tables } from "../../core/trace/state.js";
import { CELL_TOOL, type ToolDefinition } from "../../core/trace/tool-definitions.js";
import type { Action, Message, Step, Trace, Verdict } from "../../core/trace/trace.js";
import { defined } from "../../core/trace-format/members.js";
import { TraceFile } from "../../core/trace-format/trace-file.js";
import type { HostRequest } from "../../replay/host.js";
import { restoreTrace, scriptOf } from "../../replay/replay-trace.js";
import type { Runner } from "../../replay/runner.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { Course } from "../branch/course.js";
import { chatMessages } from "../export/chat-messages.js";
import { describe } from "../export/describe.js";

/** Caps and isolation are the audit's, but for those given here. */
export interface BranchOptions extends Omit<Execution, "stopEarly"> {
  /** How many steps to restore; all by default. */
  at?: number;
  /** One that the audit ran: by default R if the run needed it, and else its first. It stays in force for further actions. */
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

export interface Grade {
  verdict?: Verdict;
  /** Why there is none. */
  unknown?: string;
}

/** An archived step that the branch has gone past, and what was run in its place, if anything was. */
export interface Passed {
  /** Counted from 1. */
  number: number;
  archived: Step;
  result?: StepResult;
}

interface Live {
  session: Session;
  runner: Runner;
  request: HostRequest;
  taskOfBranch?: (branch: Trace) => JsonText;
}

function stepOf(action: Action, { output, isError, timedOut }: StepResult): Step {
  return defined({ action, output: defined({ text: output, isError }), timedOut: timedOut || undefined });
}

export class Branch {
  /** Whether the restored prefix was faithful. */
  readonly fidelity: Fidelity;
  /** How many steps were restored. */
  readonly at: number;
  private readonly course: Course;
  private readonly savedTo = new Set<string>();

  private constructor(
    readonly trace: Trace,
    readonly control: string,
    evidence: Evidence,
    private readonly live: Live,
  ) {
    this.at = evidence.steps.length;
    this.fidelity = fidelityOf(trace, evidence);
    const restored = evidence.steps.map((result, at) =>
      result ? stepOf((trace.steps[at] as Step).action, result) : undefined,
    );
    this.course = new Course(trace, restored);
  }

  /** Restores a case of the audit in `DIR` or `DIR@N`. Close the branch when done. */
  static async open(auditFolder: string, caseId: string, options: BranchOptions = {}): Promise<Branch> {
    const { trace, attempts, plan, control } = readCase(auditFolder, caseId, options.control);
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
      const request = { spec, ...inputsUnder(control, { trace, attempts }, 1) };
      const { session, evidence } = await restoreTrace(runner, request, trace, at);
      const taskOfBranch = keptConversation(trace) && environments.providerFor(trace)?.taskOfBranch;
      return new Branch(trace, control.name, evidence, { session, runner, request, taskOfBranch });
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

  /** The user's latest message, if the archive kept it. */
  get request(): string | undefined {
    return this.conversation.findLast(({ role, text }) => role === "user" && text)?.text;
  }

  /** What has been said so far. Its calls count the branch's own steps. */
  get conversation(): Message[] {
    return this.course.soFar;
  }

  /** The archived step that comes next, and the archived messages before it. */
  get upcoming(): (Passed & { before: Message[] }) | undefined {
    const { upcoming, interlude: before } = this.course;
    return upcoming && { number: upcoming.number, archived: this.trace.steps[upcoming.number - 1] as Step, before };
  }

  /** Adds an action, and leaves the archived ones ahead. Rejects with `Censored` if a cap or a crash ends the branch. */
  async step(action: Action): Promise<StepResult> {
    const result = await this.run(action);
    this.course.add(stepOf(action, result));
    return result;
  }

  /** Runs the next archived step, or `replacement` in its place. */
  async next(replacement?: Action): Promise<Passed> {
    const { number, archived } = this.requireUpcoming();
    const action = replacement ?? (archived.skip === undefined ? archived.action : undefined);
    if (!action) return this.skip();
    const result = await this.run(action);
    this.course.pass(stepOf(action, result));
    return { number, archived, result };
  }

  /** Goes past the next archived step without running it. */
  skip(): Passed {
    const { number, archived } = this.requireUpcoming();
    this.course.pass(undefined);
    return { number, archived };
  }

  /** Runs all of the archived steps that remain. */
  async rest(): Promise<Passed[]> {
    const passed: Passed[] = [];
    while (this.course.upcoming) passed.push(await this.next());
    return passed;
  }

  /** Ends the agent's turn, with `text` or else as the archive does. Runs the user's own calls, and gives their message. */
  async reply(text?: string): Promise<string> {
    this.course.endTurn(text);
    let heard = this.course.hear();
    for (; heard === undefined && this.course.upcoming?.role === "user"; heard = this.course.hear()) await this.next();
    return heard ?? "";
  }

  /** Gives the final answer, in place of the archive's and of any archived steps that remain. */
  answer(text: string): void {
    this.course.answer(text);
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
  async verdict(): Promise<Grade> {
    const { session, runner, request, taskOfBranch } = this.live;
    if (taskOfBranch) {
      // The oracle reads the run from the task, which a live instance cannot be given again.
      const { verdict, unavailable, reason } = await runner.attempt(request, scriptOf(this.asTrace()));
      return { verdict, unknown: verdict ? undefined : (unavailable?.verdict ?? reason) };
    }
    if (request.spec.separateOracle) return { unknown: "this oracle grades the archived calls, not a live state" };
    const { verdict, unknown } = await session.verdict();
    return { verdict, unknown };
  }

  /** Grades the branch and writes it as a trace, which can be audited. It replaces no file but one that it wrote. */
  async save(path: string): Promise<Grade> {
    const { verdict, unknown } = await this.verdict();
    this.write(path, { ...this.asTrace(), archived: verdict ? { verdict } : { absent: { verdict: unknown } } });
    return { verdict, unknown };
  }

  /** @internal For an agent, which must get no credit for what the archive's model went on to say. */
  leaveArchive(): void {
    this.course.leaveArchive();
  }

  /** @internal As `save`, for a run that is still under way. */
  saveUnfinished(path: string): void {
    this.write(path, { ...this.asTrace(), incomplete: "the branch was not finished" });
  }

  /** @internal The tools that the archive or the environment defines, or else the names that the agent called. */
  async tools(): Promise<ToolDefinition[]> {
    const { tools } = await describe(this.trace, this.live.session);
    if (tools.length > 0) return tools;
    if (this.takes.includes("cell")) return [CELL_TOOL];
    const called = new Set(this.trace.steps.flatMap(({ action }) => action.tool ?? []));
    return [...called].filter((name) => !this.usersTools.has(name)).map((name) => ({ name }));
  }

  /** @internal The tools that the archived user called. */
  get usersTools(): Set<string> {
    const calls = (keptConversation(this.trace) ?? []).flatMap(({ role, calls = [] }) =>
      role === "user" ? calls : [],
    );
    return new Set(calls.flatMap(({ step }) => this.trace.steps[step - 1]?.action.tool ?? []));
  }

  /** @internal The run so far, as OpenAI chat messages. */
  async messages(): Promise<JsonObject[]> {
    const soFar = { ...this.asTrace(), conversation: this.conversation };
    return chatMessages(soFar, (await describe(soFar, this.live.session)).cells).messages;
  }

  async close(): Promise<void> {
    await this.live.session.end();
    await this.live.runner.close();
  }

  private run(action: Action): Promise<StepResult> {
    if (!this.takes.includes(action.kind)) throw new InputError(`this environment takes no ${action.kind}s`);
    return this.live.session.step(action);
  }

  private requireUpcoming(): Passed {
    if (!this.upcoming) throw new InputError("The archive has no further action.");
    return this.upcoming;
  }

  /** It names no model, since the archive's did not make this run. */
  private asTrace(): Trace {
    const { id, source, family, taskId, environment, release, task, settings, assumptions, tools, restricted } =
      this.trace;
    const trace: Trace = {
      ...{ source, family, taskId, environment, release, task, settings, assumptions, tools, restricted },
      id: `branch/${id}`,
      steps: [...this.course.steps],
      conversation: this.course.whole,
      archived: {},
      annotations: JSON.stringify({ branch: { of: id, at: this.at, control: this.control } }),
    };
    return { ...trace, task: this.live.taskOfBranch?.(trace) ?? task };
  }

  private write(path: string, trace: Trace): void {
    if (existsSync(path) && !this.savedTo.has(resolve(path))) {
      throw new InputError(`${path} exists already. Name another file, or remove that one.`);
    }
    const file = new TraceFile(path, "replace");
    this.savedTo.add(resolve(path));
    file.write(trace);
    file.close();
  }
}

function readCase(folder: string, id: string, controlName: string | undefined) {
  const audit = StoredAudit.open(folder);
  try {
    const { plan } = audit;
    const stored = findCase(audit, id);
    // Without its tape, a run that needed one is not the run that was logged.
    const recovered = stored.attempts.find(({ evidence }) => evidence.recovery)?.control;
    const name = controlName === undefined ? (recovered ?? plan.controls[0]?.name) : findControl(audit, controlName);
    const control = plan.controls.find((each) => each.name === name) as Control;
    return { ...stored, plan, control };
  } finally {
    audit.close();
  }
}
