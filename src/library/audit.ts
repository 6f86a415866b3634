import { runAudit } from "../audit/audit.js";
import type { CheckName } from "../core/contract/checks/index.js";
import type { Rung } from "../core/contract/ladder.js";
import type { Outcome } from "../core/contract/outcome.js";
import { StoredAudit } from "../core/store/stored-audit.js";
import { jsonReport } from "../report/formats/json.js";
import { buildReport, type Report } from "../report/model/report.js";
import { keepChoices, reportOptions } from "../report/options.js";
import { writeReports } from "../report/write-reports.js";
import { type AuditOptions, checkOptions, type JudgeOptions } from "./options.js";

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

const resultOf = (report: Report) => JSON.parse([...jsonReport(report)].join("")) as AuditResult;

/** Replays archives, stores the evidence and reports in `out`, and gives the result. Bad input is an InputError. */
export async function audit(archives: string | string[], options: AuditOptions = {}): Promise<AuditResult> {
  checkOptions("audit", options);
  const { out = "audit", controls, repeat, jobs, cases, only, sample, settings, progress } = options;
  const { env, mcp, mcpFolder, runtime, python, limits, stopEarly, sandbox, allowNetwork, passEnv, fresh } = options;
  const reporting = await reportOptions({ contracts: options.contracts });
  const stored = await runAudit(
    {
      selection: { archives: [archives].flat(), cases, only, sample, settings },
      environment: { env, mcp, mcpFolder, runtime, python, plugins: options.plugins },
      execution: { limits, stopEarly, sandbox, allowNetwork, passEnv, fresh },
      ...{ out, controls, repeat, jobs },
    },
    { progress },
  );
  try {
    keepChoices(stored, reporting);
    return resultOf(await writeReports(stored, reporting));
  } finally {
    stored.close();
  }
}

/** Judges the stored evidence of `DIR` or `DIR@N`. Nothing is replayed. */
export async function readAudit(folder: string, options: JudgeOptions = {}): Promise<AuditResult> {
  checkOptions("readAudit", options);
  const reporting = await reportOptions(options);
  const stored = StoredAudit.open(folder);
  try {
    return resultOf(buildReport(stored, reporting));
  } finally {
    stored.close();
  }
}
