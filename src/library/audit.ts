import { runAudit } from "../audit/audit.js";
import type { CheckName } from "../contract/checks/index.js";
import type { Rung } from "../contract/ladder.js";
import type { Outcome } from "../contract/outcome.js";
import type { Limits } from "../environment/spec.js";
import { jsonReport } from "../report/formats/json.js";
import { buildReport, type Report } from "../report/model/report.js";
import { keepChoices, reportOptions } from "../report/options.js";
import { writeReports } from "../report/write-reports.js";
import { StoredAudit } from "../store/stored-audit.js";
import type { Settings } from "../trace/trace.js";

export interface JudgeOptions {
  /** Files of your own contracts, to judge by as well as the shipped ones. */
  contracts?: string[];
}

/** Each means what the flag of that name does. */
export interface AuditOptions extends JudgeOptions {
  /** Default `audit`. */
  out?: string;
  /** Names or files. Default N and C. */
  controls?: string[];
  /** Default 2. */
  repeat?: number;
  cases?: string[];
  only?: "failed";
  sample?: number;
  settings?: Settings;
  env?: string;
  mcp?: string;
  mcpFolder?: string;
  runtime?: string;
  python?: string;
  jobs?: number;
  limits?: Partial<Limits>;
  stopEarly?: boolean;
  sandbox?: boolean;
  allowNetwork?: boolean;
  passEnv?: string[];
  fresh?: boolean;
  /** Told about slow work, such as an install. */
  progress?: (message: string) => void;
}

/** What `samerun audit --json` prints. */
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
  const { out = "audit", controls, repeat, jobs, cases, only, sample, settings, progress } = options;
  const { env, mcp, mcpFolder, runtime, python, limits, stopEarly, sandbox, allowNetwork, passEnv, fresh } = options;
  const reporting = await reportOptions({ contracts: options.contracts });
  const stored = await runAudit(
    {
      selection: { archives: [archives].flat(), cases, only, sample, settings },
      environment: { env, mcp, mcpFolder, runtime, python },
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
export async function readAudit(folder: string, { contracts }: JudgeOptions = {}): Promise<AuditResult> {
  const reporting = await reportOptions({ contracts });
  const stored = StoredAudit.open(folder);
  try {
    return resultOf(buildReport(stored, reporting));
  } finally {
    stored.close();
  }
}
