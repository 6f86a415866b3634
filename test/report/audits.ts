import { join } from "node:path";
import { CONTROLS } from "../../src/core/control.js";
import type { Evidence } from "../../src/core/environment/evidence.js";
import { type Listing, StoredAudit } from "../../src/core/store/stored-audit.js";
import type { Trace } from "../../src/core/trace/trace.js";
import { type ReportChoices, reportOptions } from "../../src/report/options.js";
import { type RenderOptions, type ReportFormat, renderReport } from "../../src/report/render.js";
import { tempFolder } from "../helpers/files.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

export const FORMATS: ReportFormat[] = ["md", "html", "json", "csv", "junit", "latex", "baseline"];

type Control = keyof typeof CONTROLS;

export interface Run {
  trace: Trace;
  /** The evidence of each repetition, or of both. */
  replay: (control: Control, repetition: number) => Evidence | undefined;
}

/** A run that printed `archived`, and prints `replayed` under every control. */
export function run(id: string, archived: string[], replayed = archived, more: Partial<Trace> = {}): Run {
  return { trace: traceOf(archived, { id, ...more }), replay: () => evidenceOf(replayed) };
}

export function censored(id: string, reason = "the step passed its cap"): Run {
  return { trace: traceOf(["a"], { id }), replay: () => evidenceOf([], { ending: "resource", reason, snapshots: [] }) };
}

interface Extras {
  controls?: Control[];
  listing?: Partial<Listing>;
  add?: (audit: StoredAudit) => void;
}

/** Stores an audit of these runs without replaying anything, and gives its folder. */
export function storeAudit(runs: Run[], { controls = ["N", "C"], listing, add }: Extras = {}): string {
  const cwd = tempFolder();
  const audit = StoredAudit.create(join(cwd, "audit"), {
    ...{ samerun: "0.1.0", started: "2025-01-01T00:00:00Z", cwd, command: ["audit", "runs.jsonl"] },
    ...{ machine: { node: "20.19.0", platform: "linux x64" }, selection: { archives: ["runs.jsonl"] } },
    ...{ environment: {}, controls: controls.map((name) => CONTROLS[name]), repeat: 2, execution: {} },
  });
  for (const { trace, replay } of runs) {
    audit.addCase(trace);
    for (const control of controls) {
      for (const repetition of [1, 2]) {
        const evidence = replay(control, repetition);
        if (evidence) audit.addAttempt(trace.id, { control, repetition, evidence });
      }
    }
  }
  audit.freeze({
    cases: runs.length,
    unselected: 0,
    skippedFiles: 0,
    unreadable: [],
    warnings: [],
    hints: [],
    ...listing,
  });
  add?.(audit);
  audit.close();
  return audit.folder;
}

type Choices = ReportChoices & Pick<RenderOptions, "portable" | "unknown">;

export async function render(folder: string, format: ReportFormat, choices: Choices = {}): Promise<string> {
  const audit = StoredAudit.open(folder);
  try {
    return [...(await renderReport(audit, format, await reportOptions(choices)))].join("");
  } finally {
    audit.close();
  }
}

export const renderJson = async (folder: string, choices?: Choices) =>
  JSON.parse(await render(folder, "json", choices));

export const CAUSE = { cause: "rng", grade: "restores", check: "output", step: 1, downstream: [], remedy: "Use C." };

export function explained(id: string, cause: object) {
  return (audit: StoredAudit) => {
    audit.addFinding("explanation", id, { id, source: "runs.jsonl", control: "N", causes: [{ ...CAUSE, ...cause }] });
  };
}
