import { z } from "zod";
import type { Snapshot } from "../core/environment/evidence.js";
import type { StepResult } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import { isJsonObject, type Json, type JsonText } from "../core/trace/json.js";
import { tryParseJson } from "../core/trace/parse-json.js";
import { fingerprintOf } from "../core/trace/state.js";
import type { Action, Archived, ArchivedState, Step, Trace } from "../core/trace/trace.js";
import {
  encodeEnd,
  encodeNote,
  encodeStart,
  encodeState,
  encodeStep,
  type RunEnd,
  type RunStart,
} from "../core/trace-format/encode.js";
import { noteLine } from "../core/trace-format/lines.js";
import { defined } from "../core/trace-format/members.js";
import { annotate, type Note } from "../core/trace-format/run-builder.js";
import { InputError } from "../support/errors.js";
import { mapValues } from "../support/map-values.js";
import { validate } from "../support/validate.js";

export type LiveEnvironment = Pick<Session, "methods" | "started" | "step" | "snapshot" | "verdict" | "invoke" | "end">;

/** Takes the lines of one run as they happen. */
export interface LineSink {
  readonly path: string;
  append(lines: string): void;
  /** The run has no more lines. */
  end?(): void;
}

export interface RecordingOptions {
  /** Called once the environment is constructed, so that nothing is written of a run that cannot start. */
  openFile?: () => LineSink | undefined;
  /** Keep each table's content, and not only its fingerprint. */
  rows?: boolean;
  onFinished?: (recording: Recording, steps: Step[]) => void;
}

export interface FinishOptions {
  /** The apps or tool groups that the run used. */
  apps?: string[];
  /** Why the run was cut short. Its state and verdict are then not asked for. */
  incomplete?: string;
}

// Callers in plain JavaScript have no compiler to stop a value that would make the whole run unreadable.
const givenStep = z.object({
  action: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("call"), tool: z.string(), arguments: z.string() }),
    z.object({ kind: z.literal("cell"), code: z.string(), tool: z.string().optional() }),
  ]),
  turn: z.int().optional(),
});
const givenEnd = z.object({ apps: z.array(z.string()).optional(), incomplete: z.string().optional() });

/** Gives the JSON text of an object. Callers pass the text itself where the spelling of numbers matters. */
export function objectText(value: object | JsonText, what: string): JsonText {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (!isJsonObject(tryParseJson(text))) throw new InputError(`${what} must be an object, or the JSON text of one`);
  return text;
}

/** One run under way: each action goes to a live environment, and is written down with what it printed. */
export class Recording {
  private readonly steps: Step[] = [];
  private readonly notes: Note[] = [];
  private file?: LineSink;
  private requests?: JsonText[];
  private censored?: Censored;
  /** Settles when every step asked for so far is written. */
  private written: Promise<unknown> = Promise.resolve();
  private finished?: Promise<Trace>;

  private constructor(
    private readonly session: LiveEnvironment,
    private readonly run: RunStart,
    private readonly options: RecordingOptions,
  ) {}

  /** The session may run under any conditions; the trace declares only `run.settings`. */
  static async start(session: LiveEnvironment, run: RunStart, options: RecordingOptions = {}): Promise<Recording> {
    const recording = new Recording(session, run, options);
    try {
      await session.started;
      recording.file = options.openFile?.();
      recording.file?.append(encodeStart(run));
    } catch (error) {
      await recording.release();
      throw error;
    }
    return recording;
  }

  get id(): string {
    return this.run.id;
  }

  /** The optional methods that the environment has. */
  get methods(): readonly string[] {
    return this.session.methods;
  }

  /** Runs a tool call and gives what it printed, which for an error is `Type: message`. */
  async call(tool: string, toolArguments: object | JsonText = {}, turn?: number): Promise<string> {
    const text = objectText(toolArguments, `the arguments of ${JSON.stringify(tool)}`);
    return (await this.step({ kind: "call", tool, arguments: text }, turn)).output;
  }

  /** Runs a code cell and gives what it printed. */
  async execute(code: string, turn?: number): Promise<string> {
    return (await this.step({ kind: "cell", code }, turn)).output;
  }

  /** Rejects with `Censored` if a cap or a crash ends the run; `finish` then marks it incomplete. */
  step(action: Action, turn?: number): Promise<StepResult> {
    this.assertOpen();
    validate(givenStep, { action, turn }, `a step of ${JSON.stringify(this.id)}`);
    const result = this.written.then(() => this.runStep(action, turn));
    this.written = result.catch(() => {});
    return result;
  }

  /** Appends a value, such as a model's reply, to the list of that name in the trace's annotations. */
  note(name: string, value: Json): void {
    this.assertOpen();
    const line = encodeNote(name, value);
    validate(
      noteLine,
      tryParseJson(line) ?? { type: "note", name },
      `a note of ${JSON.stringify(this.id)} is not JSON`,
    );
    this.notes.push({ name, value });
    this.file?.append(line);
  }

  /** Gives the answer of the environment's `invoke`, if any. The call is not recorded, so it must change nothing. */
  async ask(name: string, argumentsJson: JsonText = "{}"): Promise<Json | undefined> {
    if (!this.methods.includes("invoke")) return undefined;
    await this.written;
    const { value } = await this.session.invoke(name, argumentsJson);
    return value === undefined ? undefined : tryParseJson(value);
  }

  /** Captures the state, then the verdict, and closes the environment. Calling it again gives the same trace. */
  finish(options: FinishOptions = {}): Promise<Trace> {
    validate(givenEnd, options, `the end of ${JSON.stringify(this.id)}`);
    this.finished ??= this.writeEnd(options).finally(() => this.release());
    return this.finished;
  }

  private assertOpen(): void {
    if (this.finished) throw new InputError(`the run ${JSON.stringify(this.id)} has finished; start another`);
  }

  private async release(): Promise<void> {
    await this.session.end();
    this.file?.end?.();
    this.options.onFinished?.(this, this.steps);
  }

  private async runStep(action: Action, turn?: number): Promise<StepResult> {
    if (this.censored) throw this.censored;
    try {
      const result = await this.session.step(action);
      if (result.requests) this.requests ??= [];
      for (const { request } of result.requests ?? []) this.requests?.push(request);
      const output = defined({ text: result.output, isError: result.isError });
      this.addStep({ action, output, turn, timedOut: result.timedOut || undefined });
      return result;
    } catch (error) {
      if (error instanceof Censored) {
        this.censored = error;
        this.addStep({ action, output: { unknown: `cut short while recording: ${error.message}` }, turn });
      }
      throw error;
    }
  }

  private addStep(step: Step): void {
    this.steps.push(defined(step));
    this.file?.append(encodeStep(this.steps.length, step));
  }

  private async writeEnd({ apps, incomplete }: FinishOptions): Promise<Trace> {
    await this.written;
    const archived: Archived = {};
    const stepsUnknown = incomplete ?? this.censored?.message;
    let reason = stepsUnknown;
    try {
      if (reason === undefined) await this.capture(archived);
    } catch (error) {
      if (!(error instanceof Censored)) throw error;
      reason = error.message;
    }
    const end: RunEnd = { archived, apps, incomplete: reason, stepsUnknown };
    const states = (archived.states ?? []).map(encodeState).join("");
    this.file?.append(states + encodeEnd(this.steps.length, end));
    const annotations = annotate(this.run.annotations, this.notes);
    return defined({ ...this.run, ...end, annotations, source: this.file?.path ?? "", steps: this.steps });
  }

  /** Fills in `archived` part by part, so that an oracle that crashes costs only the verdict. */
  private async capture(archived: Archived): Promise<void> {
    const snapshot = await this.session.snapshot();
    if (snapshot.tables) archived.states = [this.stateOf(snapshot.tables)];
    if (snapshot.deltas) archived.deltas = snapshot.deltas;
    const madeNoStep = this.steps.length === 0 && this.methods.includes("stepDetails");
    if (this.requests || madeNoStep) archived.requests = this.requests ?? [];
    const { verdict, unknown } = await this.session.verdict();
    if (verdict) archived.verdict = verdict;
    else if (unknown) archived.absent = { verdict: unknown };
  }

  private stateOf(tables: NonNullable<Snapshot["tables"]>): ArchivedState {
    const kept = mapValues(tables, (table) =>
      defined({
        form: table.form,
        fingerprint: fingerprintOf(table),
        json: this.options.rows ? table.json : undefined,
      }),
    );
    return { after: this.steps.length, whole: true, tables: kept };
  }
}
