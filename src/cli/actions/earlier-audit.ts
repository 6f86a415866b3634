/** What holds for the commands that build on an audit which was made earlier. */
import { toolsFor } from "../../audit/tools.js";
import { Censored } from "../../core/environment/session.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import type { Trace } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import type { ExecutionFlags } from "../options.js";
import { tell } from "../progress.js";
import { executionOf } from "../requests.js";
import { exitOnInterrupt } from "./interrupt.js";

/** The flags whose choice it has made. */
export const FIXED_BY_AUDIT = [
  "set",
  "config",
  "env",
  "mcp",
  "mcpFolder",
  "runtime",
  "python",
  "inputFormat",
  "repeat",
  "stopEarly",
  "out",
] as const;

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
export async function requireSameEnvironments(audit: StoredAudit, flags: ExecutionFlags): Promise<void> {
  const execution = executionOf(flags, audit.plan.execution);
  const { runner, environments } = toolsFor({ ...audit.plan, execution }, { progress: tell });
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
