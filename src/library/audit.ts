import { z } from "zod";
import { auditRequestOf, runAudit } from "../audit/audit.js";
import type { Rung } from "../core/contract/census.js";
import type { CheckName } from "../core/contract/checks.js";
import type { Outcome } from "../core/contract/outcome.js";
import type { Limits } from "../core/environment/spec.js";
import { schemaOf } from "../core/option-schemas.js";
import { OPTIONS, REPLAY_OPTIONS, type ReplayOptions } from "../core/options.js";
import { StoredAudit } from "../core/store/stored-audit.js";
import { reportData } from "../report/formats/json.js";
import { buildReport } from "../report/model/report.js";
import { keepChoices, reportOptions } from "../report/options.js";
import { writeReports } from "../report/render.js";
import { validate } from "../support/validate.js";

export interface JudgeOptions extends Pick<ReplayOptions, "contracts"> {}

/** Each means what the flag of that name does. */
export interface AuditOptions extends ReplayOptions {
  /** What `--timeout`, `--attempt-timeout`, `--grace` and `--memory` set. */
  limits?: Partial<Limits>;
  /** Told about slow work, such as an install. */
  progress?: (message: string) => void;
}

// Plain JavaScript has no compiler to notice that a misspelt option would be left at its default.
const judgeOptions = schemaOf({ contracts: OPTIONS.audit.contracts });
const auditOptions = schemaOf(REPLAY_OPTIONS).extend({
  limits: schemaOf(OPTIONS.limits).optional(),
  progress: z.instanceof(Function).optional(),
});

/** What `samerun audit --json` prints; the manual lists its further fields. */
export interface AuditResult {
  version: 1;
  cases: {
    id: string;
    source: string;
    family: string;
    steps: number;
    controls: Record<
      string,
      { checks: Record<CheckName, Outcome>; contracts: Record<string, Outcome>; faithfulSteps: number }
    >;
  }[];
  ladder: Rung[];
  unreadable: { source: string; message: string }[];
}

/** Replays archives, stores the evidence and reports in `out`, and gives the result. Bad input is an InputError. */
export async function audit(archives: string | string[], options: AuditOptions = {}): Promise<AuditResult> {
  validate(auditOptions, options, "the options of audit()");
  const reporting = await reportOptions({ contracts: options.contracts });
  const request = auditRequestOf([archives].flat(), { ...options, ...options.limits });
  const stored = await runAudit(request, { progress: options.progress });
  try {
    keepChoices(stored, reporting);
    return reportData(await writeReports(stored, reporting));
  } finally {
    stored.close();
  }
}

/** Judges the stored evidence of `DIR` or `DIR@N`. Nothing is replayed. */
export async function readAudit(folder: string, options: JudgeOptions = {}): Promise<AuditResult> {
  validate(judgeOptions, options, "the options of readAudit()");
  const reporting = await reportOptions(options);
  const stored = StoredAudit.open(folder);
  try {
    return reportData(buildReport(stored, reporting));
  } finally {
    stored.close();
  }
}
