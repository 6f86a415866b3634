import { Environments } from "../audit/environments.js";
import { loadPlugins } from "../audit/plugins.js";
import { HarRecording } from "../audit/record-http.js";
import { type Control, conditionsFor, DEFAULT_SEED, loadControl } from "../core/control.js";
import type { EnvironmentOptions } from "../core/environment/spec.js";
import type { JsonText } from "../core/trace/json.js";
import type { Settings } from "../core/trace/trace.js";
import type { RunStart } from "../core/trace-format/encode.js";
import { defined } from "../core/trace-format/members.js";
import type { Recorded } from "../replay/http/traffic.js";
import { Runner, type RunnerOptions } from "../replay/runner.js";
import { InputError } from "../support/errors.js";
import { validate } from "../support/validate.js";
import { DeterministicSessions } from "./deterministic-sessions.js";
import { declaration as declarationInput } from "./inputs.js";
import { CLOSED_EARLY, type OutputOptions, TraceOutput } from "./output.js";
import { type LiveEnvironment, objectText, Recording } from "./recording.js";

export interface RecorderOptions
  extends Omit<EnvironmentOptions, "mcpCwd">,
    Omit<RunnerOptions, "jobs">,
    Partial<Pick<OutputOptions, "out" | "resume">> {
  /** The name of a shipped environment, in place of `env`. */
  environment?: string;
  /** What the environment runs under while it is recorded: N, C, H, U or a file. N by default. */
  control?: string;
  /** Settings for every run. They override a run's own. */
  settings?: Settings;
  /** Keep each table's content, so that a difference can name the row. */
  rows?: boolean;
}

/** Adds the options that only the studies use, which are not part of the library. */
export interface StudyRecorderOptions extends RecorderOptions, Pick<OutputOptions, "fileKey"> {
  /** Promises that the environment is deterministic, so that similar runs can share results and processes. */
  deterministic?: boolean;
}

export interface RunDeclaration {
  id: string;
  family?: string;
  /** An object, or its JSON text. */
  task?: object | JsonText;
  settings?: Settings;
  /** The agent is a script, not a model. */
  synthetic?: boolean;
  annotations?: object | JsonText;
}

/** Starts live environments as an audit does, isolated and under a control, and records what is done in them. */
export class Recorder {
  private readonly runner: Runner;
  private readonly environments: Environments;
  private readonly active = new Set<Recording>();
  private readonly shared?: DeterministicSessions;

  private constructor(
    private readonly options: StudyRecorderOptions,
    private readonly control: Control,
    private readonly output?: TraceOutput,
    private readonly har?: HarRecording,
  ) {
    this.runner = new Runner(options);
    this.environments = new Environments(options, har !== undefined);
    this.shared = options.deterministic ? new DeterministicSessions(this.runner) : undefined;
  }

  /** Without `out`, nothing is written, and each run's `finish` gives its trace. */
  static async open(options: RecorderOptions): Promise<Recorder> {
    const { out, env, mcp, environment } = options;
    if (!env && !mcp && !environment) {
      throw new InputError(
        "name the environment to record: your own with --env FILE, or ours with --environment world",
      );
    }
    await loadPlugins(options.plugins);
    const control = await loadControl(options.control ?? "N");
    if (control.recovers) throw new InputError("control R fits a log that exists already. Record under N or H.");
    if (options.http !== undefined && !options.recordHttp) {
      throw new InputError("a new run has no answers in --http yet. Add --record-http --allow-network to save them.");
    }
    const har = options.recordHttp ? await HarRecording.open(options) : undefined;
    const output = out === undefined ? undefined : await TraceOutput.open({ ...options, out });
    return new Recorder(options, control, output, har);
  }

  /** Whether the output has a run with this id. */
  has(id: string): boolean {
    return this.output?.has(id) ?? false;
  }

  /** The run as its trace will declare it. Throws an InputError if its id is taken or a setting is wrong. */
  check(declaration: RunDeclaration): RunStart {
    const run = this.declare(declaration);
    this.output?.admit(run.id);
    try {
      conditionsFor(this.control, run.settings, 1);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`run ${JSON.stringify(run.id)}: ${error.message}`) : error;
    }
    return run;
  }

  /** Runs may overlap. Each has an instance of the environment to itself. */
  async start(declaration: RunDeclaration): Promise<Recording> {
    const run = this.check(declaration);
    let exchanges: Recorded | undefined;
    const session = await this.openSession(run, (recorded) => {
      exchanges = recorded;
    });
    const recording = await Recording.start(session, run, {
      openFile: () => this.output?.add(run.id),
      rows: this.options.rows,
      onFinished: (finished, steps) => {
        if (this.active.delete(finished) && exchanges) this.har?.add({ id: run.id, steps }, exchanges);
      },
    });
    this.active.add(recording);
    return recording;
  }

  /** Marks the runs that were not finished as incomplete, and stops every process. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.active].map((recording) => recording.finish({ incomplete: CLOSED_EARLY })));
    await this.shared?.close();
    await this.runner.close();
    if (this.har && !this.har.isEmpty) this.har.save();
  }

  private declare({ id, family = id, task = {}, settings, synthetic, annotations }: RunDeclaration): RunStart {
    if (typeof id !== "string" || id === "") throw new InputError("a run needs an id, which is a string");
    const run = defined({
      id,
      family,
      environment: this.options.environment,
      task: objectText(task, `the task of ${JSON.stringify(id)}`),
      settings: { seed: DEFAULT_SEED, ...settings, ...this.options.settings },
      synthetic,
      annotations: annotations === undefined ? undefined : objectText(annotations, "the annotations"),
    });
    validate(declarationInput, { id, family, settings: run.settings, synthetic }, `run ${JSON.stringify(id)}`);
    return run;
  }

  private async openSession(run: RunStart, onRecorded: (recorded: Recorded) => void): Promise<LiveEnvironment> {
    const spec = await this.environments.specFor(run);
    if (spec.separateOracle) {
      throw new InputError(`${spec.name} grades a model's replies and not a live run, so it cannot be recorded`);
    }
    const { task, settings } = run;
    const request = { spec, task, settings, conditions: conditionsFor(this.control, settings, 1), repetition: 1 };
    return this.shared ? this.shared.open(request) : this.runner.session({ ...request, onRecorded });
  }
}
