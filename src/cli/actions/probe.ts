import { loadProbe, type Probe } from "../../probe/load-probe.js";
import { probeAudit, qualifyingAudit } from "../../probe/probe-audit.js";
import type { ProbeResult } from "../../probe/result.js";
import { toTerminal } from "../../report/document/terminal.js";
import { veiledProbe } from "../../report/model/findings.js";
import { keepChoices, reportOptions } from "../../report/options.js";
import { probeSection } from "../../report/sections/probes.js";
import { refreshReports } from "../../report/write-reports.js";
import { holdsAudits, StoredAudit } from "../../store/stored-audit.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import type { ProbeFlags } from "../commands/probe.js";
import { auditRequestOf, configured, executionOf } from "../config.js";
import { EXIT } from "../exit-codes.js";
import { print } from "../print.js";
import { Progress, tell } from "../progress.js";
import { type Replayed, replayWithProgress } from "./replay.js";

/** What an audit has fixed, and a probe of its folder cannot change. */
const FIXED_BY_AUDIT = ["set", "env", "mcp", "runtime", "python", "repeat", "out"] as const;

async function auditFor(probe: Probe, paths: string[], given: ProbeFlags): Promise<Replayed> {
  const [first = ""] = paths;
  if (paths.length > 1 || !holdsAudits(first)) {
    const request = await qualifyingAudit(probe, auditRequestOf(paths, await configured(given)));
    const replayed = await replayWithProgress(request, { resumable: false });
    const { redact, showSecrets, showRestricted } = given;
    keepChoices(replayed.audit, await reportOptions({ redact, showSecrets, showRestricted }));
    await refreshReports(replayed.audit);
    return replayed;
  }
  const fixed = FIXED_BY_AUDIT.find((key) => given[key] !== undefined);
  if (fixed) throw new InputError(`--${fixed} does not apply to the audit in ${first}. Probe the archive itself.`);
  return { audit: StoredAudit.open(first, "append") };
}

function observedAnything(result: ProbeResult): boolean {
  if (result.kind === "search") return result.pairs.continued > 0;
  const counted = result.kind === "export" ? result.cases : result.cases.flatMap(({ arms }) => arms);
  return counted.some(({ observed }) => observed > 0);
}

export async function probe(name: string, paths: string[], flags: ProbeFlags): Promise<number> {
  const { control: controls, contract, at, budget, seed } = flags;
  const loaded = await loadProbe(name, { controls, contract, at, budget, seed });
  const { audit, failure } = await auditFor(loaded, paths, flags);
  let progress: Progress | undefined;
  process.once("SIGINT", () => process.exit(EXIT.interrupted));
  try {
    if (failure !== undefined) return failure;
    const result = await probeAudit(loaded, audit, {
      ...flags,
      cases: flags.case,
      execution: executionOf(flags, audit.plan.execution),
      onStart: (cases) => {
        if (cases > 0) tell(`Probing ${plural(cases, "admitted case")}`);
        progress = new Progress(cases, "cases");
        return () => progress?.advance();
      },
    }).finally(() => progress?.stop());
    await refreshReports(audit);
    const shown = veiledProbe(result, flags);
    await print([flags.json ? `${JSON.stringify(shown)}\n` : toTerminal(probeSection(shown))]);
    for (const { source, message } of audit.listing.unreadable) tell(`Unreadable: ${source}: ${message}`);
    return observedAnything(result) ? EXIT.done : EXIT.unknown;
  } finally {
    audit.close();
  }
}
