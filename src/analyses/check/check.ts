/** The regression gate: replays an archive's calls on the code as it is, and compares that with the code as it was. */
import { auditRequestOf, planFor } from "../../audit/audit.js";
import { type Replayer, replayerFor } from "../../audit/prepare.js";
import { noProblems } from "../../audit/read-archives.js";
import { type Reading, readCases } from "../../audit/read-cases.js";
import { recordHttp } from "../../audit/record-http.js";
import { caseMatcher } from "../../audit/select.js";
import type { Evidence } from "../../core/environment/evidence.js";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import type { Options } from "../../core/options.js";
import { executionOf, type Plan, type Selection } from "../../core/store/plan.js";
import type { Trace } from "../../core/trace/trace.js";
import { InputError, ReplayError } from "../../support/errors.js";
import { compareText, plural } from "../../support/text.js";
import { type Entry, readBaselineFile, writeBaselineFile } from "./baseline-file.js";
import { type Checked, compareRun, recordRun, unchecked, updateRun } from "./check-run.js";
import { entryOf, recordedIn } from "./entry.js";
import { DEFAULT_REPLAYS } from "./record-run.js";
import type { CheckedRun, GateResult } from "./result.js";
import { Revision } from "./revision.js";
import { type MaskMaker, Side } from "./side.js";
import { Coverage } from "./unrun-lines.js";

export const DEFAULT_BASELINE = "samerun-baseline.json";

export interface GateRequest {
  archives: string[];
  options: Options & Pick<Selection, "settingsByPath">;
  update?: boolean;
  against?: string;
  maskFor: MaskMaker;
  progress?: (message: string) => void;
  /** Called as each run is done. */
  onRun?: (run: CheckedRun) => void;
}

class Gate {
  readonly runs: CheckedRun[] = [];
  readonly coverage = new Coverage();
  readonly recorded = new Map<string, Entry>();
  /** The first attempt that got nowhere, which says why if none got anywhere. */
  firstFault?: Pick<Evidence, "reason" | "setup" | "ending">;
  private readonly sides = new Map<EnvironmentSpec, Side>();

  constructor(
    private readonly request: GateRequest,
    private readonly replayer: Replayer,
    private readonly old: ReadonlyMap<string, Entry> | Revision,
  ) {}

  async add(trace: Trace): Promise<void> {
    const { run, replay, record } = await this.check(trace);
    const { mask } = this.request.maskFor(trace);
    if (record) this.recorded.set(trace.id, entryOf(trace, mask, record));
    if (replay && replay.evidence.ending !== "complete") this.noteFault(replay.evidence, mask);
    this.runs.push({ ...run, reason: run.reason && mask(run.reason) });
    this.request.onRun?.(run);
  }

  private noteFault({ ending, setup, reason = ending }: Evidence, mask: (text: string) => string): void {
    this.firstFault ??= { ending, setup, reason: mask(reason) };
  }

  private sideOf(spec: EnvironmentSpec): Side {
    const side =
      this.sides.get(spec) ??
      new Side(spec, this.replayer.runner, this.request.maskFor, executionOf(this.request.options).limits);
    this.sides.set(spec, side);
    return side;
  }

  private async checkAgainst(revision: Revision, side: Side, trace: Trace): Promise<Checked> {
    const oldSide = this.sideOf(await revision.specFor(trace, side.spec));
    const { record, replay, run } = await recordRun(oldSide, trace, this.request.options.repeat ?? DEFAULT_REPLAYS);
    const { evidence } = replay;
    revision.checkSources(this.replayer.runner.runtimes.get(evidence.runtime?.hash ?? ""));
    const { mask } = this.request.maskFor(trace);
    if (evidence.ending !== "complete") this.noteFault(evidence, (reason) => `at ${revision.name}, ${mask(reason)}`);
    const checked = await compareRun(side, trace, record);
    this.coverage.add(await side.linesRun(trace, checked.replay, record.inputs.renaming));
    return { ...checked, run: { ...checked.run, unrecovered: run.unrecovered } };
  }

  private async check(trace: Trace): Promise<Checked> {
    const { old, request, replayer } = this;
    const spec = await replayer.environments.specFor(trace).catch((error) => {
      if (error instanceof InputError) return error;
      throw error;
    });
    if (spec instanceof InputError) {
      this.firstFault ??= { ending: "infrastructure", setup: true, reason: spec.message };
      return { run: unchecked(trace, "unknown", spec.message) };
    }
    replayer.runner.permit(spec);
    const [side, replays] = [this.sideOf(spec), request.options.repeat ?? DEFAULT_REPLAYS];
    const { mask } = request.maskFor(trace);
    if (old instanceof Revision) return this.checkAgainst(old, side, trace);
    const entry = old.get(trace.id);
    const was = entry && recordedIn(entry, trace, mask);
    if (request.update) return updateRun(side, trace, was, replays);
    if (was) return compareRun(side, trace, was);
    return {
      run: unchecked(trace, "new", entry ? "its log is not the one in the baseline" : "it is not in the baseline"),
    };
  }
}

function refuseConflicts({ update, against, options: { baseline, repeat } }: GateRequest): void {
  if (against !== undefined && update) {
    throw new InputError("--against needs no baseline, so there is none for --update to write. Leave one of them out.");
  }
  if (repeat === 1) throw new InputError("check needs --repeat 2 or more, to see which words vary by themselves.");
  if (baseline === "") throw new InputError("--baseline needs the name of a file.");
}

async function oldCodeOf(request: GateRequest, plan: Plan, path: string): Promise<Map<string, Entry> | Revision> {
  if (request.against !== undefined) return Revision.of(request.against, plan.environment);
  const entries = await readBaselineFile(path);
  if (entries || request.update) return entries ?? new Map();
  throw new InputError(
    `there is no baseline ${path}. Write one with check --update, while the code is as it should be, ` +
      "or compare with a git revision, as in --against main.",
  );
}

/** Throws unless some step was compared or recorded, or something else was found to have changed. */
function requireSomething({ runs, firstFault }: Gate, skipped: number, update: boolean): void {
  if (runs.some((run) => (update ? run.ran : run.compared) > 0 || run.outcome === "changed")) return;
  if (firstFault && firstFault.ending !== "infrastructure") return;
  if (firstFault)
    throw new (firstFault.setup ? InputError : ReplayError)(`no step could be replayed: ${firstFault.reason}`);
  throw new InputError(
    runs.length === 0
      ? `nothing to compare: no tool call was found in ${plural(skipped, "run")}. samerun import shows what a log holds.`
      : `nothing to compare: the baseline has no steps of these runs. Add them with check --update.`,
  );
}

/** A sample, or the failed runs, say nothing about which others there are. */
function goneIds(old: Iterable<string>, seen: Set<string>, { cases, only, sample }: Selection): string[] {
  const isSelected = cases?.length ? caseMatcher(cases) : () => true;
  return only || sample ? [] : [...old].filter((id) => !seen.has(id) && isSelected(id));
}

/** Bad usage or input, which includes having nothing to compare, is an InputError. */
export async function runGate(request: GateRequest): Promise<GateResult> {
  const { archives, options, update = false, progress } = request;
  refuseConflicts(request);
  const path = options.baseline ?? DEFAULT_BASELINE;
  const plan = await planFor({ ...auditRequestOf(archives, options), controls: ["H"] });
  const old = await oldCodeOf(request, plan, path);
  if (options.recordHttp) await recordHttp(plan, progress);
  const replayer = replayerFor(plan, { jobs: options.jobs, progress });
  const reading: Reading = { problems: noProblems(), found: 0, inputs: new Map() };
  const gate = new Gate(request, replayer, old);
  let skipped = 0;
  try {
    const traces = readCases(plan, replayer.environments, reading);
    // More lanes than jobs, so that the next attempt is already waiting while a run is being compared.
    const lanes = Array.from({ length: replayer.runner.jobs + 1 }, async () => {
      for await (const trace of traces) {
        if (trace.steps.some(({ skip }) => skip === undefined)) await gate.add(trace);
        else skipped++;
      }
    });
    await Promise.all(lanes);
    requireSomething(gate, skipped, update);
  } finally {
    await replayer.runner.close();
  }
  const runs = gate.runs.sort((one, other) => compareText(one.id, other.id));
  const { unreadable } = reading.problems;
  if (old instanceof Revision) {
    const unrun = await gate.coverage.unrunSince(old.repository, old.commit);
    return { against: old.name, isRevision: true, runs, gone: [], skipped, unreadable, unrun };
  }

  const gone = goneIds(old.keys(), new Set(runs.map(({ id }) => id)), plan.selection);
  if (!update) return { against: path, runs, gone, skipped, unreadable };
  // A run may be missing only because its file could not be read today.
  const dropped = new Set(unreadable.length > 0 ? [] : gone);
  const kept = [...old].filter(([id]) => !dropped.has(id));
  writeBaselineFile(path, new Map([...kept, ...gate.recorded]).values());
  return {
    against: path,
    runs,
    gone: [...dropped],
    skipped,
    unreadable,
    written: old.size > 0 ? "updated" : "created",
  };
}
