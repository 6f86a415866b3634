import type { CheckName } from "../core/contract/checks.js";
import { type Contract, judge } from "../core/contract/judge.js";
import { NOTHING_RECOVERED, type Recovered, totalRecovered } from "../core/environment/tape.js";
import type { Selection } from "../core/store/plan.js";
import type { Listing, StoredAudit } from "../core/store/stored-audit.js";
import { NO_CALLS_LOGGED } from "../core/trace/gap.js";
import type { Trace } from "../core/trace/trace.js";
import { DropCounter, type Dropped } from "./dropped.js";
import { repetitionsOf } from "./results.js";
import { type Choice, caseMatcher, selectTraces } from "./select.js";

/** What `admit --json` prints. */
export interface GateResult {
  contract: string;
  control: string;
  admitted: string[];
  /** How many of the admitted made no call at all. */
  noCalls: number;
  refused: { id: string; outcome: "difference" | "unknown"; check?: CheckName; step?: number; reason?: string }[];
  /** The refused runs, counted by the tools that they call and by their family. */
  dropped: Dropped;
  /** Cases of the audit that the gate's own options leave out. */
  unselected: number;
  /** Runs of the archive that the audit left out, as by `--sample` or `--shard`. */
  notAudited: number;
  /** Present if the audit is only one shard of the archive. */
  shard?: Selection["shard"];
  /** Files that are no archives. */
  skippedFiles: number;
  /** Globs of `--case` that match no case of the audit. */
  unmatchedGlobs: string[];
  /** How often each of the contract's masks fired. */
  masks: Record<string, number>;
  /** Under control R: what was recovered in the admitted runs. */
  recovered?: Recovered;
  unreadable: Listing["unreadable"];
}

interface AdmitOptions extends Choice {
  minSteps?: number;
  onAdmitted?: (trace: Trace) => void | Promise<void>;
}

/** Applies one contract, under one control, to stored evidence. */
export async function admitCases(
  audit: StoredAudit,
  contract: Contract,
  control: string,
  options: AdmitOptions = {},
): Promise<GateResult> {
  const { cases, unselected: notAudited, skippedFiles, unreadable } = audit.listing;
  const ids = audit.caseIds();
  const masks = Object.fromEntries((contract.masks ?? []).map(({ name }) => [name, 0]));
  const drops = new DropCounter();
  const gate: Omit<GateResult, "dropped"> = {
    contract: contract.name,
    control,
    admitted: [],
    noCalls: 0,
    refused: [],
    unselected: cases,
    notAudited,
    shard: audit.plan.selection.shard,
    skippedFiles,
    unmatchedGlobs: (options.cases ?? []).filter((glob) => !ids.some(caseMatcher([glob]))),
    masks,
    unreadable,
    ...(audit.plan.controls.some(({ name, recovers }) => recovers && name === control) && {
      recovered: NOTHING_RECOVERED,
    }),
  };
  for await (const trace of selectTraces(audit.traces(), options)) {
    // A run that lost steps may be long, so --min-steps must not leave it out.
    const isWhole = trace.stepsUnknown === undefined || trace.stepsUnknown === NO_CALLS_LOGGED;
    if (isWhole && trace.steps.length < (options.minSteps ?? 0)) continue;
    gate.unselected--;
    const judgement = judge(trace, repetitionsOf(audit.attempts(trace.id), control, audit.plan.repeat), [contract]);
    for (const [name, fired] of Object.entries(judgement.masksFired[contract.name] ?? {})) {
      masks[name] = (masks[name] ?? 0) + fired;
    }
    const result = judgement.contracts[contract.name];
    drops.add(trace, result?.outcome !== "match");
    if (result?.outcome === "match") {
      gate.admitted.push(trace.id);
      gate.recovered &&= totalRecovered([gate.recovered, judgement.recovered]);
      if (trace.steps.length === 0) gate.noCalls++;
      await options.onAdmitted?.(trace);
    } else if (result) {
      const why = result.outcome === "difference" ? { step: result.witness.step } : { reason: result.reason };
      gate.refused.push({ id: trace.id, outcome: result.outcome, check: result.check, ...why });
    }
  }
  return { ...gate, dropped: drops.dropped };
}
