import { inheritedChoices, keepChoices, reportOptions } from "../../report/options.js";
import { InputError } from "../../support/errors.js";
import type { AuditFlags } from "../commands/audit.js";
import { configured } from "../config.js";
import { EXIT } from "../exit-codes.js";
import { tell } from "../progress.js";
import { choicesOf } from "../report-options.js";
import { auditRequestOf, executionOf } from "../requests.js";
import { presentAudit } from "./present-audit.js";
import { replayWithProgress } from "./replay.js";

export async function audit(archives: string[], given: AuditFlags): Promise<number> {
  const flags = await configured(given);
  if (archives.length === 0 && !flags.resume) throw new InputError("name an archive: a file or a folder of runs.");
  const request = { ...auditRequestOf(archives, flags), controls: flags.control, resume: flags.resume };
  request.selection.shard = flags.shard;
  const before = flags.resume ? inheritedChoices([request.out]) : {};
  const reporting = await reportOptions({ ...choicesOf(flags, before), redact: flags.redact ?? before.redact });
  if (flags.queue !== undefined) {
    const { RemoteRunner } = await import("../../queue/remote-runner.js");
    const options = { address: flags.queue, workerWait: flags.workerWait ?? 30, jobs: flags.jobs, progress: tell };
    request.delegate = (local) => new RemoteRunner(local, options);
  }
  const { audit: stored, failure } = await replayWithProgress(request, { disclosure: reporting });
  try {
    keepChoices(stored, reporting);
    if (failure === EXIT.interrupted) return failure;
    if (flags.explain && failure === undefined) {
      const { explainWithProgress } = await import("./explain.js");
      const execution = executionOf(flags, stored.plan.execution);
      if (!(await explainWithProgress(stored, { jobs: flags.jobs, execution }))) return EXIT.interrupted;
    }
    await presentAudit(stored, reporting, { json: flags.json, quiet: failure !== undefined });
    return failure ?? EXIT.done;
  } finally {
    stored.close();
  }
}
