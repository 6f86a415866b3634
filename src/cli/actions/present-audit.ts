import { judgeAudit } from "../../audit/results.js";
import type { Contract } from "../../contract/judge.js";
import { Ladder } from "../../contract/ladder.js";
import type { StoredAudit } from "../../store/stored-audit.js";

const outcomes = (results: Record<string, { outcome: string }>) =>
  Object.fromEntries(Object.entries(results).map(([name, { outcome }]) => [name, outcome]));

/** Prints the result of an audit. With `quiet`, the reason for its failure has been given, and people need no more. */
export async function presentAudit(
  audit: StoredAudit,
  contracts: Contract[],
  flags: { json?: boolean; quiet: boolean },
) {
  const ladder = new Ladder(
    contracts.map(({ name }) => name),
    audit.plan.controls.map(({ name }) => name),
  );
  const cases = [];
  for (const { trace, controls } of judgeAudit(audit, contracts)) {
    ladder.add(controls);
    const summaries = Object.entries(controls).map(([name, { checks, contracts, faithfulSteps }]) => {
      return [name, { checks: outcomes(checks), contracts: outcomes(contracts), faithfulSteps }];
    });
    const { id, source, family, steps } = trace;
    cases.push({ id, source, family, steps: steps.length, controls: Object.fromEntries(summaries) });
  }
  const { unreadable } = audit.listing;
  if (flags.json) process.stdout.write(`${JSON.stringify({ version: 1, cases, ladder: ladder.rungs, unreadable })}\n`);
  else if (!flags.quiet) console.table(ladder.rungs);
}
