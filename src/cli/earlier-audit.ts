/** What the commands share that build on an earlier audit. */

import { restorePlugins } from "../audit/plugins.js";
import { replayerFor } from "../audit/prepare.js";
import { Censored } from "../core/environment/session.js";
import { ALL_OPTIONS, namesOf, OPTIONS, pickOptions } from "../core/options.js";
import { executionOf } from "../core/store/plan.js";
import type { StoredAudit } from "../core/store/stored-audit.js";
import type { Trace } from "../core/trace/trace.js";
import type { ReportChoices } from "../report/options.js";
import { InputError } from "../support/errors.js";
import { exitOnInterrupt } from "../terminal/exit.js";
import type { Flags } from "../terminal/flags.js";
import { tell } from "../terminal/output.js";

/** The flags that cannot be given with an audit's folder, because the audit has made that choice. */
export const FIXED_BY_AUDIT = [
  ...namesOf({ ...OPTIONS.declared, ...OPTIONS.environment, ...OPTIONS.selection }).filter(
    (name) => !ALL_OPTIONS[name]?.afterAudit,
  ),
  ...(["config", "repeat", "stopEarly", "out"] as const),
];

/** What the flags ask of the reports, over what the audit itself was asked for. */
export function choicesOf(flags: Flags, kept: ReportChoices = {}): ReportChoices {
  const { contracts = kept.contracts, censusTools = kept.tools } = flags;
  return { ...pickOptions(OPTIONS.disclosure, flags), contracts, tools: censusTools };
}

/** One case for each runtime of the audit, by that runtime's hash. */
function caseByRuntime(audit: StoredAudit): Map<string, Trace> {
  const hashes = new Set(audit.runtimes().map(({ hash }) => hash));
  const traces = new Map<string, Trace>();
  for (const id of audit.caseIds()) {
    if (traces.size >= hashes.size) break;
    const stored = audit.case(id);
    const runtime = stored?.attempts.find(({ evidence }) => evidence.runtime)?.evidence.runtime;
    if (stored && runtime) traces.set(runtime.hash, stored.trace);
  }
  return traces;
}

/** Findings are kept and reported as the audit's, so they must come from the code that it ran. */
export async function requireSameEnvironments(audit: StoredAudit, flags: Flags): Promise<void> {
  await restorePlugins(audit.plan, flags.plugins);
  const execution = executionOf(flags, audit.plan.execution);
  const { runner, environments } = replayerFor({ ...audit.plan, execution }, { progress: tell });
  const release = exitOnInterrupt();
  try {
    for (const [hash, trace] of caseByRuntime(audit)) {
      const now = await runner.describe(await environments.specFor(trace));
      if (now.hash !== hash) throw new InputError(`${now.name} has changed since this audit. Audit anew first.`);
    }
  } catch (error) {
    throw error instanceof Censored ? new InputError(error.message) : error;
  } finally {
    await runner.close();
    release();
  }
}
