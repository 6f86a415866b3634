import { setFlagsFromString } from "node:v8";
import { type AuditRequest, runAudit } from "../audit/audit.js";
import type { StoredAudit } from "../core/store/stored-audit.js";
import type { Disclosure } from "../report/text/redactor.js";
import { InputError, StoreError } from "../support/errors.js";
import { plural, shellCommand, withoutPassword } from "../support/text.js";
import { optimizeLater } from "../support/v8.js";
import { abortOnInterrupt, EXIT } from "../terminal/exit.js";
import { Progress, tell } from "../terminal/output.js";
import { earlyWarning } from "./early-warning.js";

const MESSAGES_TO_SHOW = 5;

export interface Replayed {
  audit: StoredAudit;
  /** Set if no attempt observed anything, or the user interrupted: then there is nothing to report. */
  failure?: number;
}

/** Runs an audit with progress, warnings and Ctrl-C. The caller closes the audit. */
export async function replayWithProgress(
  request: AuditRequest,
  { resumable = true, disclosure = {} as Disclosure } = {},
): Promise<Replayed> {
  // Left alone, V8 lets the heap grow to four times what is in use, and a large audit would keep all of that.
  setFlagsFromString("--heap-growing-percent=25");
  optimizeLater();
  const warn = earlyWarning(disclosure);
  const faults = new Map<string, boolean>();
  const command = process.argv
    .slice(2)
    .filter((word) => word !== "--resume" && word !== "--record-http")
    .map(withoutPassword);
  const goOn = `What has finished is kept. To go on:\n  ${shellCommand(["samerun", ...command, "--resume"])}`;
  let anyObserved = false;
  let progress: Progress | undefined;

  // While the cases are being listed there is nothing to keep, so leave at once; exit handlers clear up.
  const interruption = abortOnInterrupt(() => progress !== undefined);
  const audit = await runAudit(
    { ...request, command },
    {
      signal: interruption.signal,
      progress: (message) => (progress ? progress.tell(message) : tell(message)),
      onStart: ({ listing, plan }) => {
        const controls = plan.controls.map(({ name }) => name).join(", ");
        tell(
          `Replaying ${plural(listing.cases, "run")} under control ${controls}, ${plural(plan.repeat, "time")} each`,
        );
        progress = new Progress(listing.cases, "runs");
      },
      onCase: (finished) => {
        progress?.advance();
        const warning = warn(finished);
        if (warning) progress?.tell(warning);
        for (const { ending, reason = "", setup = false } of finished.attempts.map(({ evidence }) => evidence)) {
          if (ending !== "infrastructure") anyObserved = true;
          else if (faults.size < MESSAGES_TO_SHOW) faults.set(reason, setup);
        }
      },
    },
  )
    .catch((error) => {
      const canGoOn =
        resumable && progress && (error instanceof StoreError || (request.delegate && error instanceof InputError));
      if (canGoOn) error.message += `\n${goOn}`;
      throw error;
    })
    .finally(() => {
      progress?.stop();
      interruption.release();
    });

  if (interruption.signal.aborted) {
    tell(resumable ? `Interrupted. ${goOn}` : "Interrupted.");
    return { audit, failure: EXIT.interrupted };
  }
  if (anyObserved || faults.size === 0) return { audit };
  for (const reason of faults.keys()) tell(`samerun: ${reason}`);
  return { audit, failure: [...faults.values()].every(Boolean) ? EXIT.badInput : EXIT.ourFailure };
}
