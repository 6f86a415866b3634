import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Command, Option } from "commander";
import { ChatExport } from "../../analyses/export/chat-export.js";
import { admitCases, type GateResult } from "../../audit/admit.js";
import { auditRequestOf } from "../../audit/audit.js";
import { loadContract } from "../../audit/contracts.js";
import { findControl } from "../../audit/results.js";
import type { Contract } from "../../core/contract/judge.js";
import { loadControl } from "../../core/control.js";
import { describeRecovered } from "../../core/environment/tape.js";
import { namesOf, OPTIONS } from "../../core/options.js";
import { holdsAudits, StoredAudit } from "../../core/store/stored-audit.js";
import type { Trace } from "../../core/trace/trace.js";
import { TraceFile, traceFileName } from "../../core/trace-format/trace-file.js";
import { InputError } from "../../support/errors.js";
import { isInside, isPath } from "../../support/paths.js";
import { plural } from "../../support/text.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import {
  addReplayOptions,
  configured,
  type Flags,
  positiveInteger,
  refuseFlags,
  wholeNumber,
} from "../../terminal/flags.js";
import { joinLines, printJson, printLines, tell, verbatim } from "../../terminal/output.js";
import { FIXED_BY_AUDIT } from "../earlier-audit.js";
import { replayWithProgress } from "../replay.js";

const CASES_TO_NAME = 10;
const ONE_AUDIT = "the folder of an audit is judged only when it is named alone. samerun merge joins shards.";
/** These are refused where nothing is replayed, but for `--no-sandbox`, which scripts pass to every command. */
const FOR_ATTEMPTS = namesOf({ ...OPTIONS.limits, ...OPTIONS.isolation }).filter((name) => name !== "sandbox");

interface AdmitFlags extends Flags {
  contract: string;
  control?: string;
  list?: boolean;
  export?: string;
  exportFormat?: "trace" | "chat";
  minSteps?: number;
}

export function define(command: Command): void {
  command
    .argument("<archive|dir...>", "files or folders of runs, or the folder of an audit")
    .requiredOption("--contract <name|file>", "what must be the same: output, verdict, observable (both), or another")
    .option("--control <name|file>", "one control (default: N)")
    .option("--repeat <n>", "repetitions (default: 2)", positiveInteger)
    .option("--list", "print the ids of the runs that match")
    .option("--export <dir>", "write the runs that match into this folder")
    .addOption(
      new Option("--export-format <name>", "chat writes conversations for training (default: trace)").choices([
        "trace",
        "chat",
      ]),
    )
    .option("--min-steps <n>", "leave out shorter runs", wholeNumber)
    .option("--stop-early", "end each attempt at its first differing output")
    .option("--out <dir>", "keep the evidence here")
    .option("--json", "print the result as JSON");
  addReplayOptions(command).action(exitWith(admit));
}

function exportTrace(folder: string, trace: Trace): void {
  const file = new TraceFile(join(folder, traceFileName(trace.id)), "replace");
  file.write(trace);
  file.close();
}

function refusalLine({ id, outcome, check, step, reason }: GateResult["refused"][number]): string {
  return `  ${outcome}  ${id}: ${check}${step === undefined ? "" : ` at step ${step}`}${reason ? ` (${reason})` : ""}`;
}

/** Each way in which the gate judged less than the whole archive. */
function omissions({ shard, notAudited, unselected, skippedFiles, unmatchedGlobs }: GateResult): string[] {
  const why = shard
    ? `This is only shard ${shard.index}/${shard.count}; samerun merge joins the shards.`
    : "It selected runs with --case, --only or --sample.";
  return [
    ...(shard || notAudited > 0 ? [`Not judged: ${plural(notAudited, "run")} that the audit left out. ${why}`] : []),
    ...(unselected > 0 ? [`Left out: ${plural(unselected, "run")}.`] : []),
    ...unmatchedGlobs.map((glob) => `--case ${glob} matches none of the audit's runs.`),
    ...(skippedFiles > 0
      ? [`Skipped: ${plural(skippedFiles, "file that is no archive", "files that are no archives")}.`]
      : []),
  ];
}

function droppedLines({ dropped: { byTool, byFamily } }: GateResult): string[] {
  return Object.entries({ "the tools that they call": byTool, family: byFamily }).flatMap(([by, groups]) => {
    const named = groups.slice(0, CASES_TO_NAME).map(({ name, runs, dropped }) => `  ${name}: ${dropped} of ${runs}`);
    const more = groups.length > named.length ? [`  and ${groups.length - named.length} more, which --json lists`] : [];
    return groups.length > 0 ? [`Runs dropped, by ${by}:`, ...named, ...more] : [];
  });
}

function summary(result: GateResult): string[] {
  const { contract, control, admitted, refused, unreadable, masks, noCalls } = result;
  const count = (outcome: string) => refused.filter((each) => each.outcome === outcome).length;
  const total = plural(admitted.length + refused.length, "run");
  const counts = `${admitted.length} match, ${count("difference")} difference, ${count("unknown")} unknown`;
  const named = refused.toSorted((left, right) => left.outcome.localeCompare(right.outcome)).slice(0, CASES_TO_NAME);
  return [
    `${contract} under ${control}: ${admitted.length} of ${total} admitted (${counts})`,
    ...(result.recovered ? [`In the admitted, ${describeRecovered(result.recovered)}.`] : []),
    ...named.map(refusalLine),
    ...(refused.length > named.length ? [`  and ${refused.length - named.length} more`] : []),
    ...(noCalls > 0 ? [`${noCalls} of the admitted made no call; --min-steps 1 leaves them out.`] : []),
    ...omissions(result),
    ...Object.entries(masks).map(([name, fired]) => `Mask ${name} fired ${plural(fired, "time")}.`),
    ...unreadable.map(({ source, message }) => `Unreadable: ${source}: ${message}`),
  ];
}

/** An audit's folder among several paths is searched for archives, and its evidence is not judged. */
function unjudgedAudits(paths: string[], replayed: StoredAudit): GateResult["unreadable"] {
  const gaveInput = (folder: string) => replayed.inputs().some(({ path }) => isInside(path, resolve(folder)));
  return paths
    .filter((path) => holdsAudits(path) && !gaveInput(path))
    .map((source) => ({ source, message: ONE_AUDIT }));
}

async function gate(
  audit: StoredAudit,
  contract: Contract,
  control: string,
  flags: AdmitFlags,
  unjudged: GateResult["unreadable"] = [],
): Promise<number> {
  const folder = flags.export;
  const chat = folder !== undefined && flags.exportFormat === "chat" ? new ChatExport(folder, audit.plan) : undefined;
  const result = await admitCases(audit, contract, control, {
    ...flags,
    onAdmitted: folder === undefined ? undefined : (trace) => (chat ? chat.add(trace) : exportTrace(folder, trace)),
  }).finally(() => chat?.close());
  const { admitted, refused, unreadable, unselected, shard } = result;
  unreadable.push(...unjudged);
  if (admitted.length + refused.length === 0) {
    if (shard && unselected === 0)
      throw new InputError(`shard ${shard.index}/${shard.count} has no runs. Merge the shards, and admit the whole.`);
    throw new InputError(`none of the ${unselected} runs is left; check --min-steps, --case and --only.`);
  }
  const isFilter = folder !== undefined || flags.only === "passed";
  const lines = [...summary(result), ...(isFilter ? droppedLines(result) : []), ...(chat?.remarks() ?? [])];
  if (flags.json) await printJson(result);
  else if (flags.list) await printLines(admitted, verbatim);
  else await printLines(lines);
  if (flags.json || flags.list) tell(joinLines(lines));
  if (refused.some(({ outcome }) => outcome === "difference")) return EXIT.difference;
  return refused.length + unreadable.length > 0 ? EXIT.unknown : EXIT.done;
}

/** A file must hold the very control that the audit ran, and not only its name. */
async function auditedControl(audit: StoredAudit, nameOrPath: string): Promise<string> {
  if (!isPath(nameOrPath)) return findControl(audit, nameOrPath);
  const control = await loadControl(nameOrPath);
  if (audit.plan.controls.some((each) => isDeepStrictEqual(each, control))) return control.name;
  throw new InputError(`${audit.folder} was not audited under the control in ${nameOrPath}. Admit the archive itself.`);
}

async function admit(paths: string[], given: AdmitFlags): Promise<number> {
  const contract = await loadContract(given.contract);
  const control = given.control ?? "N";
  if (control.includes(",")) throw new InputError(`admit judges under one control, not ${control}. Choose one.`);
  if (given.exportFormat && given.export === undefined) throw new InputError("--export-format needs --export DIR.");
  const [first = ""] = paths;
  if (paths.length === 1 && holdsAudits(first)) {
    const why = `does not apply to the audit in ${first}, which is not replayed. Admit the archive itself.`;
    refuseFlags(given, [...FIXED_BY_AUDIT, ...FOR_ATTEMPTS], why);
    const audit = StoredAudit.openForGate(first);
    try {
      const { number, plan } = audit;
      tell(`Judging the stored evidence of ${audit.folder}@${number}, from ${plan.started}. Nothing is replayed.`);
      return await gate(audit, contract, await auditedControl(audit, control), given);
    } finally {
      audit.close();
    }
  }
  const out = given.out ?? mkdtempSync(join(tmpdir(), `samerun-scratch-${process.pid}-`));
  try {
    const request = { ...auditRequestOf(paths, await configured(given)), out, controls: [control] };
    const { audit, failure } = await replayWithProgress(request, { resumable: false }).catch((error) => {
      if (error instanceof InputError && paths.some(holdsAudits)) error.message += `\nNote that ${ONE_AUDIT}`;
      throw error;
    });
    const name = audit.plan.controls[0]?.name ?? control;
    try {
      return failure ?? (await gate(audit, contract, name, given, unjudgedAudits(paths, audit)));
    } finally {
      audit.close();
    }
  } finally {
    if (given.out === undefined) rmSync(out, { recursive: true, force: true });
  }
}
