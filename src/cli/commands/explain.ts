import type { Command } from "commander";
import { type Explained, type ExplainOptions, explainAudit } from "../../analyses/explain/explain.js";
import { findControl, unclearCase } from "../../audit/results.js";
import { caseMatcher } from "../../audit/select.js";
import { OPTIONS } from "../../core/options.js";
import { executionOf } from "../../core/store/plan.js";
import { StoredAudit } from "../../core/store/stored-audit.js";
import { toTerminal } from "../../report/document/terminal.js";
import { explanationDocument } from "../../report/formats/explanation.js";
import { explainedJson } from "../../report/formats/json.js";
import { refreshReports } from "../../report/render.js";
import { plural, shellCommand } from "../../support/text.js";
import { abortOnInterrupt, EXIT, exitWith } from "../../terminal/exit.js";
import {
  addExecutionOptions,
  addOptions,
  addPluginOption,
  commaList,
  type Flags,
  positiveInteger,
  repeated,
} from "../../terminal/flags.js";
import { Progress, print, printJson, tell } from "../../terminal/output.js";
import { requireSameEnvironments } from "../earlier-audit.js";

interface ExplainFlags extends Flags {
  case?: string[];
  control?: string[];
  versions?: boolean;
  budget?: number;
}

export function define(command: Command): void {
  command
    .argument("<dir>", "an audit's folder, or DIR@N")
    .argument("[case...]", "ids or globs (default: every run that differs)")
    .option("--case <glob>", "the same as naming a run (repeatable)", repeated)
    .option("--control <list>", "only under these of the audit's controls", commaList)
    .option("--versions", "also search releases, git history and Python versions; this installs them into the cache")
    .option("--budget <n>", "the most experiments on one run under one control (default: 300)", positiveInteger)
    .option("--json", "print the result as JSON");
  addOptions(addExecutionOptions(addPluginOption(command)), { jobs: OPTIONS.audit.jobs }).action(exitWith(explain));
}

/** Explains with progress and Ctrl-C. Gives undefined if the user interrupted it. */
export async function explainWithProgress(audit: StoredAudit, options: ExplainOptions): Promise<Explained | undefined> {
  const interruption = abortOnInterrupt();
  let progress: Progress | undefined;
  try {
    return await explainAudit(audit, {
      ...options,
      signal: interruption.signal,
      progress: (message) => (progress ? progress.tell(message) : tell(message)),
      onStart: (cases) => {
        if (cases === 0) return;
        tell(`Explaining ${plural(cases, "run")}`);
        progress = new Progress(cases, "runs");
      },
      onCase: () => progress?.advance(),
    });
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    const again = shellCommand(["samerun", "explain", audit.folder, ...(options.versions ? ["--versions"] : [])]);
    tell(`Interrupted. The experiments so far are kept, and ${again} goes on from them.`);
    return undefined;
  } finally {
    progress?.stop();
    interruption.release();
  }
}

function chosenIds(audit: StoredAudit, globs: string[]): string[] {
  const ids = audit.caseIds();
  const stray = globs.find((glob) => !ids.some(caseMatcher([glob])));
  if (stray === undefined) return ids.filter(caseMatcher(globs));
  throw unclearCase(audit, stray);
}

async function explain(dir: string, cases: string[], flags: ExplainFlags): Promise<number> {
  const audit = StoredAudit.open(dir, "append");
  try {
    const globs = [...cases, ...(flags.case ?? [])];
    const ids = globs.length > 0 ? chosenIds(audit, globs) : undefined;
    const controls = flags.control && [...new Set(flags.control.map((name) => findControl(audit, name)))];
    await requireSameEnvironments(audit, flags);
    const explained = await explainWithProgress(audit, {
      ids,
      controls,
      versions: flags.versions,
      budget: flags.budget,
      execution: executionOf(flags, audit.plan.execution),
      jobs: flags.jobs,
    });
    if (!explained) return EXIT.interrupted;
    await refreshReports(audit);
    if (flags.json) await printJson(explainedJson(explained));
    else await print([toTerminal(explanationDocument(audit, explained, { cases: globs, controls }))]);
    return EXIT.done;
  } finally {
    audit.close();
  }
}
