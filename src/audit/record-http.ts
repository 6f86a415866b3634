/** Writes a HAR file from the real servers. */
import { accessSync, constants, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CONTROLS, conditionsFor } from "../core/control.js";
import type { EnvironmentOptions } from "../core/environment/spec.js";
import { type Har, harText, readHar } from "../core/http/har.js";
import type { Execution, Plan } from "../core/store/plan.js";
import type { Trace } from "../core/trace/trace.js";
import { credentialVariables, type Recorded } from "../replay/http/traffic.js";
import { scriptOf } from "../replay/replay-trace.js";
import { Runner } from "../replay/runner.js";
import { InputError, messageOf, StoreError } from "../support/errors.js";
import { plural } from "../support/text.js";
import { Environments } from "./environments.js";
import { hashOfCalls } from "./http.js";
import { noProblems } from "./read-archives.js";
import { readCases } from "./read-cases.js";

type Options = Pick<EnvironmentOptions, "http" | "progress"> & Pick<Execution, "allowNetwork" | "passEnv">;

/** A HAR file that runs are being added to. The runs that it had stay, unless they are recorded again. */
export class HarRecording {
  private readonly count = { runs: 0, requests: 0, failures: 0 };

  private constructor(
    private readonly path: string,
    private readonly har: Har,
    private readonly tell: Options["progress"],
  ) {}

  /** Says that the requests are real. Whatever could keep the file from being written is refused before any is made. */
  static async open({ http: path, allowNetwork, passEnv, progress }: Options): Promise<HarRecording> {
    if (path === undefined) throw new InputError("--record-http needs the file to write: add --http FILE.har.");
    if (!allowNetwork) {
      throw new InputError(
        "--record-http sends the tools' requests to the real servers. Point the tools at a test server, and add --allow-network.",
      );
    }
    if (/\.gz$/i.test(path))
      throw new InputError(`--http ${path}: a recording is written as plain text. Leave out .gz.`);
    const har: Har = existsSync(path) ? await readHar(path) : { runs: new Map(), variables: [] };
    try {
      accessSync(dirname(path), constants.W_OK);
    } catch {
      throw new InputError(`--http ${path}: its folder is missing or cannot be written. Make it, or name another.`);
    }
    har.variables = [...new Set([...har.variables, ...credentialVariables(passEnv).map(([name]) => name)])].sort();
    progress?.("Recording HTTP. The requests are real, and so are their side effects: use a test server.");
    return new HarRecording(path, har, progress);
  }

  get isEmpty(): boolean {
    return this.count.runs === 0;
  }

  add(trace: Pick<Trace, "id" | "steps">, { atImport, phases, cut }: Recorded): void {
    const numbers = [0, ...trace.steps.flatMap(({ skip }, index) => (skip === undefined ? index + 1 : []))];
    const lastStep = numbers[phases.length - 1] ?? 0;
    const reached = cut === undefined ? numbers[phases.length] : lastStep;
    const reason = cut ?? "the run ended early";
    if (reached !== undefined) this.tell?.(`${trace.id} is recorded only in part: ${reason}`);
    const all = [...atImport, ...phases.flat()];
    this.har.runs.set(trace.id, {
      calls: hashOfCalls(trace),
      started: all[0]?.started ?? new Date().toISOString(),
      cut: reached === undefined ? undefined : { step: reached, reason },
      exchanges: new Map([
        ...(atImport.length > 0 ? [["import", atImport] as const] : []),
        ...phases.map((exchanges, index) => [numbers[index] ?? lastStep, exchanges] as const),
      ] as [number | "import", typeof all][]),
    });
    this.count.runs++;
    this.count.requests += all.length;
    this.count.failures += all.filter(({ failure }) => failure).length;
  }

  /** The old file is replaced in one step, so a recording that is killed leaves it whole. */
  save(): void {
    const [text, draft] = [harText(this.har), join(dirname(this.path), `.${basename(this.path)}-${process.pid}`)];
    try {
      writeFileSync(draft, text, { flush: true });
      renameSync(draft, this.path);
    } catch (error) {
      rmSync(draft, { force: true });
      throw new StoreError(`cannot write ${this.path}: ${messageOf(error)}. It is as it was.`);
    }
    const { runs, requests, failures } = this.count;
    const failed = failures > 0 ? ` ${failures} failed to reach a server or broke off, and will replay so.` : "";
    this.tell?.(`Recorded ${plural(requests, "request")} of ${plural(runs, "run")} in ${this.path}.${failed}`);
  }
}

/** Runs each case of a plan once, one after another, and writes the exchanges to the plan's HAR file. */
export async function recordHttp(plan: Plan, progress: EnvironmentOptions["progress"]): Promise<void> {
  const recording = await HarRecording.open({ ...plan.environment, ...plan.execution, progress });
  const environments = new Environments({ ...plan.environment, progress }, true);
  const runner = new Runner(plan.execution);
  let firstFailure: string | undefined;
  try {
    for await (const trace of readCases(plan, environments, { problems: noProblems(), found: 0, inputs: new Map() })) {
      let recorded: Recorded | undefined;
      const spec = await environments.specFor(trace);
      // The clock and entropy are real, or every run would send the server the same idempotency keys.
      const conditions = conditionsFor(CONTROLS.N, trace.settings, 1);
      const script = { ...scriptOf(trace), snapshotsAfter: new Set(Array(trace.steps.length + 1).keys()) };
      const onRecorded = (all: Recorded) => {
        recorded = all;
      };
      const { start, reason } = await runner.attempt({ spec, conditions, repetition: 1, onRecorded }, script);
      if (recorded && start) recording.add(trace, recorded);
      else progress?.(`${trace.id} is not recorded: ${reason}`);
      firstFailure ??= reason;
    }
  } finally {
    await runner.close();
  }
  if (recording.isEmpty) throw new InputError(`no run could be recorded: ${firstFailure}`);
  recording.save();
}
