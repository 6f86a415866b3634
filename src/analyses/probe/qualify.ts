import { Readable } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import { loadContract } from "../../audit/contracts.js";
import type { Replayer } from "../../audit/prepare.js";
import { repetitionsOf } from "../../audit/results.js";
import { sampled, traceFilter } from "../../audit/select.js";
import { judge } from "../../core/contract/judge.js";
import { loadControl } from "../../core/control.js";
import type { Selection } from "../../core/store/plan.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import type { Trace } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import type { Probe } from "./load-probe.js";
import type { ProbeResult } from "./result.js";
import type { Subject } from "./subject.js";

type Choice = Pick<Selection, "cases" | "only" | "sample">;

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
  return { trace, spec, program, contract, controls, runner: replayer.runner, repeat } satisfies Subject;
}

function* selected(audit: StoredAudit, selection: Choice): Generator<Trace> {
  const isSelected = traceFilter(selection);
  for (const trace of audit.traces()) if (isSelected(trace)) yield trace;
}

/** Sorts the selected cases of an audit by whether their stored evidence meets the probe's contract on every side. */
export async function qualify(probe: Probe, audit: StoredAudit, replayer: Replayer, selection: Choice) {
  const subjects: Subject[] = [];
  const leftOut: ProbeResult["leftOut"] = [];
  const traces = Readable.from(selected(audit, selection)) as AsyncIterable<Trace>;
  for await (const trace of selection.sample ? sampled(traces, selection.sample) : traces) {
    const outcome = await qualifyCase(probe, audit, trace, replayer);
    if (typeof outcome === "string") leftOut.push({ id: trace.id, reason: outcome });
    else subjects.push(outcome);
  }
  if (subjects.length + leftOut.length === 0) {
    throw new InputError(`no case of ${audit.folder} is selected; check --case, --only and the probe's "cases".`);
  }
  return { subjects, leftOut };
}
