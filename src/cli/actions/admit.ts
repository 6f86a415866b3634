import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Admission, admitCases } from "../../audit/admit.js";
import { loadContract } from "../../audit/contracts.js";
import { findControl } from "../../audit/results.js";
import type { Contract } from "../../contract/judge.js";
import { TraceFile, traceFileName } from "../../formats/samerun/trace-file.js";
import { loadControl } from "../../replay/control.js";
import { holdsAudits, StoredAudit } from "../../store/stored-audit.js";
import { InputError } from "../../support/errors.js";
import { plural, printable } from "../../support/text.js";
import type { Trace } from "../../trace/trace.js";
import type { AdmitFlags } from "../commands/admit.js";
import { auditRequestOf, configured } from "../config.js";
import { EXIT } from "../exit-codes.js";
import { tell } from "../progress.js";
import { replayWithProgress } from "./replay.js";

const CASES_TO_NAME = 10;

function exportTrace(folder: string, trace: Trace): void {
  const file = new TraceFile(join(folder, traceFileName(trace.id)), "replace");
  file.write(trace);
  file.close();
}

function summary({ contract, control, admitted, refused, leftOut, unreadable, masks, noCalls }: Admission): string {
  const count = (outcome: string) => refused.filter((each) => each.outcome === outcome).length;
  const total = plural(admitted.length + refused.length, "case");
  const counts = `${admitted.length} match, ${count("difference")} difference, ${count("unknown")} unknown`;
  const named = refused.toSorted((left, right) => left.outcome.localeCompare(right.outcome)).slice(0, CASES_TO_NAME);
  return [
    `${contract} under ${control}: ${admitted.length} of ${total} admitted (${counts})`,
    ...named.map(({ id, outcome, check, detail }) => `  ${outcome}  ${id}: ${check}${detail}`),
    ...(refused.length > named.length ? [`  and ${refused.length - named.length} more`] : []),
    ...(noCalls > 0 ? [`${noCalls} of the admitted made no call; --min-steps 1 leaves them out.`] : []),
    ...(leftOut > 0 ? [`Left out: ${plural(leftOut, "case")}.`] : []),
    ...Object.entries(masks).map(([name, fired]) => `Mask ${name} fired ${plural(fired, "time")}.`),
    ...unreadable.map(({ source, message }) => `Unreadable: ${source}: ${message}`),
  ].join("\n");
}

async function gate(audit: StoredAudit, contract: Contract, control: string, flags: AdmitFlags): Promise<number> {
  const folder = flags.export;
  const admission = await admitCases(audit, contract, findControl(audit, control), {
    ...flags,
    cases: flags.case,
    onAdmitted: folder === undefined ? undefined : (trace) => exportTrace(folder, trace),
  });
  const { admitted, refused, unreadable } = admission;
  if (admitted.length + refused.length === 0) {
    throw new InputError(`none of the ${admission.leftOut} cases is left; check --min-steps, --case and --only.`);
  }
  if (flags.json) process.stdout.write(`${JSON.stringify({ version: 1, ...admission })}\n`);
  else if (flags.list)
    process.stdout.write(admitted.map((id) => `${printable(id).replaceAll("\n", "\\n")}\n`).join(""));
  if (flags.json || flags.list) tell(summary(admission));
  else process.stdout.write(`${printable(summary(admission))}\n`);
  if (refused.some(({ outcome }) => outcome === "difference")) return EXIT.difference;
  return refused.length + unreadable.length > 0 ? EXIT.unknown : EXIT.done;
}

export async function admit(paths: string[], given: AdmitFlags): Promise<number> {
  const contract = await loadContract(given.contract);
  const control = given.control ?? "N";
  if (control.includes(",")) throw new InputError(`admit judges under one control, not ${control}. Choose one.`);
  const [first = ""] = paths;
  if (paths.length === 1 && holdsAudits(first)) {
    const audit = StoredAudit.open(first);
    const name = /[./]/.test(control) ? (await loadControl(control)).name : control;
    return gate(audit, contract, name, given).finally(() => audit.close());
  }
  const out = given.out ?? mkdtempSync(join(tmpdir(), `samerun-scratch-${process.pid}-`));
  try {
    const request = { ...auditRequestOf(paths, await configured(given)), out, controls: [control] };
    const { audit, failure } = await replayWithProgress(request, { resumable: false });
    const name = audit.plan.controls[0]?.name ?? control;
    try {
      return failure ?? (await gate(audit, contract, name, given));
    } finally {
      audit.close();
    }
  } finally {
    if (given.out === undefined) rmSync(out, { recursive: true, force: true });
  }
}
