/** A probe is a planner: an ordinary audit qualifies the cases, and the same runner then makes further attempts. */

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { AuditRequest } from "../../audit/audit.js";
import { loadContract } from "../../audit/contracts.js";
import { loadPlugins } from "../../audit/plugins.js";
import { type Replayer, replayerFor } from "../../audit/prepare.js";
import { noProblems, readArchives } from "../../audit/read-archives.js";
import { repetitionsOf } from "../../audit/results.js";
import { type Choice, selectTraces } from "../../audit/select.js";
import { judge } from "../../core/contract/judge.js";
import { loadControl } from "../../core/control.js";
import type { Execution } from "../../core/store/plan.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import type { Trace } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { runContinuation } from "./continuation.js";
import type { Probe } from "./load-probe.js";
import { runExports } from "./oracle-export.js";
import type { ProbeResult } from "./result.js";
import { runSearch } from "./search.js";
import { missOf, type Subject } from "./subject.js";
import { leftOutLines } from "./view.js";

/** The case ready to be probed, or why it does not qualify. */
async function qualifyCase(probe: Probe, audit: StoredAudit, trace: Trace, replayer: Replayer) {
  const { repeat } = audit.plan;
  const program = probe.programFor(trace.environment);
  if (!program) return probe.whyUnfit(trace.environment);
  if (program.at !== "end" && program.at > trace.steps.length) return `it has fewer than ${plural(program.at, "step")}`;
  const contract = await loadContract(program.qualify.contract);
  const controls = await Promise.all(probe.controlsOf(program).map(loadControl));
  const attempts = audit.attempts(trace.id);
  for (const control of controls) {
    const { name } = control;
    if (!audit.plan.controls.some((each) => isDeepStrictEqual(each, control))) {
      throw new InputError(`${audit.folder} was not audited under the control ${name}. Probe the archive itself.`);
    }
    const result = judge(trace, repetitionsOf(attempts, name, repeat), [contract]).contracts[contract.name];
    if (!result || result.outcome === "match") continue;
    const why = result.outcome === "difference" ? "differs" : `is unknown: ${result.reason}`;
    return `not admitted by ${contract.name} under ${name} (${result.check} ${why})`;
  }
  const spec = await replayer.environments.specFor(trace);
  return { trace, attempts, spec, program, contract, controls, runner: replayer.runner, repeat } satisfies Subject;
}

/** Sorts the selected cases of an audit by whether their stored evidence meets the probe's contract on every side. */
async function qualify(probe: Probe, audit: StoredAudit, replayer: Replayer, selection: Choice) {
  const subjects: Subject[] = [];
  const leftOut: ProbeResult["leftOut"] = [];
  for await (const trace of selectTraces(audit.traces(), selection)) {
    const outcome = await qualifyCase(probe, audit, trace, replayer);
    if (typeof outcome === "string") leftOut.push({ id: trace.id, reason: outcome });
    else subjects.push(outcome);
  }
  if (subjects.length + leftOut.length === 0) {
    throw new InputError(`no run of ${audit.folder} is selected; check --case, --only and the probe's "cases".`);
  }
  return { subjects, leftOut };
}

export interface ProbeOptions extends Choice {
  jobs?: number;
  /** In place of the audit's. */
  execution?: Execution;
  /** Told how many cases qualify, and then gives what to call as each is done. */
  onStart?: (cases: number) => () => void;
}

const DEFAULT_BUDGET = 5000;
const DEFAULT_SEED = 123;
const DEFAULT_SCOPE =
  "This holds for these runs and this continuation alone. Sides that are equal here may still differ in another " +
  "program, and a difference is no measure of task success.";

/** The audit that qualifies these archives' cases. Throws an InputError, before any replay, if the probe fits none. */
export async function qualifyingAudit(probe: Probe, request: AuditRequest): Promise<AuditRequest> {
  const { archives, inputFormat, cases = probe.file.cases } = request.selection;
  const plugins = request.environment?.plugins;
  await loadPlugins(plugins);
  const environments = new Set<string | undefined>();
  for await (const trace of readArchives(archives, { inputFormat, plugins, problems: noProblems() })) {
    environments.add(trace.environment);
  }
  const programs = [...environments].flatMap((environment) => probe.programFor(environment) ?? []);
  if (environments.size > 0 && programs.length === 0) {
    throw new InputError(`${probe.file.name} does not fit: ${probe.whyUnfit([...environments][0])}.`);
  }
  await Promise.all(programs.map(({ qualify }) => loadContract(qualify.contract)));
  const controls = programs.flatMap((program) => probe.controlsOf(program));
  return { ...request, selection: { ...request.selection, cases }, controls };
}

async function eachCase<Result>(subjects: Subject[], run: (subject: Subject) => Promise<Result>, onCase: () => void) {
  const limit = pLimit(subjects[0]?.runner.jobs ?? 1);
  const leftOut: ProbeResult["leftOut"] = [];
  const cases: Result[] = [];
  const outcomes = await Promise.allSettled(subjects.map((subject) => limit(() => run(subject).finally(onCase))));
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome.status === "fulfilled") cases.push(outcome.value);
    else leftOut.push({ id: subjects[index]?.trace.id ?? "", reason: missOf(outcome.reason).missing });
  }
  return { cases, leftOut };
}

async function runKind({ file, overrides }: Probe, audit: StoredAudit, subjects: Subject[], onCase: () => void) {
  const { kind } = file;
  if (kind === "continuation") return { kind, ...(await eachCase(subjects, runContinuation, onCase)) };
  if (kind === "export") {
    const { cases, leftOut } = await eachCase(subjects, runExports, onCase);
    return { kind, cases: cases.flat(), leftOut };
  }
  const budget = overrides.budget ?? file.budget ?? DEFAULT_BUDGET;
  const seed = overrides.seed ?? file.seed ?? DEFAULT_SEED;
  return {
    kind,
    ...(await runSearch(audit, subjects, { budget, seed, folder: join(audit.folder, "probes"), onCase })),
  };
}

/** Probes the cases of an audit that is open for appending, and stores the result there as a finding. */
export async function probeAudit(probe: Probe, audit: StoredAudit, options: ProbeOptions = {}): Promise<ProbeResult> {
  const { name, description, scope = DEFAULT_SCOPE } = probe.file;
  const replayer = replayerFor({ ...audit.plan, execution: options.execution ?? audit.plan.execution }, options);
  try {
    const qualified = await qualify(probe, audit, replayer, { ...options, cases: options.cases ?? probe.file.cases });
    const onCase = options.onStart?.(qualified.subjects.length) ?? (() => {});
    const outcome = await runKind(probe, audit, qualified.subjects, onCase);
    const leftOut = [...qualified.leftOut, ...outcome.leftOut];
    if (outcome.kind === "search" ? outcome.pairs.admitted === 0 : outcome.cases.length === 0) {
      throw new InputError([`no run qualifies for ${name}.`, ...leftOutLines(leftOut)].join("\n  "));
    }
    const result: ProbeResult = { version: 1, probe: name, description, scope, ...outcome, leftOut };
    audit.addFinding("probe", name, result);
    audit.flush();
    return result;
  } finally {
    await replayer.runner.close();
  }
}
