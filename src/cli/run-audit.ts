import { auditRequestOf } from "../audit/audit.js";
import { executionOf, type Selection } from "../core/store/plan.js";
import type { StoredAudit } from "../core/store/stored-audit.js";
import { toTerminal } from "../report/document/terminal.js";
import { jsonReport } from "../report/formats/json.js";
import { screen } from "../report/formats/screen.js";
import type { ReportOptions } from "../report/model/report.js";
import { inheritedChoices, keepChoices, reportOptions } from "../report/options.js";
import { writeReports } from "../report/render.js";
import { InputError } from "../support/errors.js";
import { EXIT } from "../terminal/exit.js";
import { configured, type Flags } from "../terminal/flags.js";
import { print, tell } from "../terminal/output.js";
import { choicesOf } from "./earlier-audit.js";
import { replayWithProgress } from "./replay.js";

export interface AuditFlags extends Flags, Pick<Selection, "shard"> {
  resume?: boolean;
}

export async function auditArchives(archives: string[], given: AuditFlags): Promise<number> {
  const flags = await configured(given);
  if (archives.length === 0 && !flags.resume) throw new InputError("name an archive: a file or a folder of runs.");
  const request = { ...auditRequestOf(archives, flags), resume: flags.resume };
  const before = flags.resume ? inheritedChoices([request.out]) : {};
  const reporting = await reportOptions({ ...choicesOf(flags, before), redact: flags.redact ?? before.redact });
  if (flags.queue !== undefined) {
    const { RemoteRunner } = await import("../replay/queue/remote-runner.js");
    const options = { address: flags.queue, workerWait: flags.workerWait ?? 30, jobs: flags.jobs, progress: tell };
    request.delegate = (local) => new RemoteRunner(local, options);
  }
  const { audit: stored, failure } = await replayWithProgress(request, { disclosure: reporting });
  try {
    keepChoices(stored, reporting);
    if (failure === EXIT.interrupted) return failure;
    if (flags.explain && failure === undefined) {
      const { explainWithProgress } = await import("./commands/explain.js");
      const execution = executionOf(flags, stored.plan.execution);
      if (!(await explainWithProgress(stored, { jobs: flags.jobs, execution }))) return EXIT.interrupted;
    }
    await presentAudit(stored, reporting, { json: flags.json, quiet: failure !== undefined });
    return failure ?? EXIT.done;
  } finally {
    stored.close();
  }
}

/**
 * Writes an audit's reports, and prints its result.
 * With `quiet`, the reason for its failure has been given, and people need no more.
 */
export async function presentAudit(
  audit: StoredAudit,
  options: ReportOptions,
  flags: { json?: boolean; quiet: boolean },
): Promise<void> {
  const report = await writeReports(audit, options);
  if (flags.json) await print(jsonReport(report));
  else if (!flags.quiet) await print([toTerminal(screen(report, audit.folder))]);
}
