import { loadProbe, type Probe } from "../../analyses/probe/load-probe.js";
import { probeAudit, qualifyingAudit } from "../../analyses/probe/probe-audit.js";
import type { ProbeResult } from "../../analyses/probe/result.js";
import { holdsAudits, StoredAudit } from "../../core/store/stored-audit.js";
import { toTerminal } from "../../report/document/terminal.js";
import { veiledProbe } from "../../report/model/findings.js";
import { keepChoices, reportOptions } from "../../report/options.js";
import { probeSection } from "../../report/sections/probes.js";
import { refreshReports } from "../../report/write-reports.js";
import { plural } from "../../support/text.js";
import type { ProbeFlags } from "../commands/probe.js";
import { configured } from "../config.js";
import { EXIT } from "../exit-codes.js";
import { print, printJson } from "../print.js";
import { Progress, tell } from "../progress.js";
import { auditRequestOf, executionOf } from "../requests.js";
import { refuseFlags } from "../stray-flags.js";
import { FIXED_BY_AUDIT, requireSameEnvironments } from "./earlier-audit.js";
import { exitOnInterrupt } from "./interrupt.js";
import { type Replayed, replayWithProgress } from "./replay.js";

async function auditArchives(probe: Probe, archives: string[], flags: ProbeFlags): Promise<Replayed> {
  const request = await qualifyingAudit(probe, auditRequestOf(archives, flags));
  const replayed = await replayWithProgress(request, { resumable: false, disclosure: flags });
  const { redact, showSecrets, showRestricted } = flags;
  keepChoices(replayed.audit, await reportOptions({ redact, showSecrets, showRestricted }));
  await refreshReports(replayed.audit);
  return replayed;
}

function observedAnything(result: ProbeResult): boolean {
  if (result.kind === "search") return result.pairs.continued > 0;
  const counted = result.kind === "export" ? result.cases : result.cases.flatMap(({ arms }) => arms);
  return counted.some(({ observed }) => observed > 0);
}

export async function probe(name: string, paths: string[], given: ProbeFlags): Promise<number> {
  const { control: controls, contract, at, budget, seed } = given;
  const loaded = await loadProbe(name, { controls, contract, at, budget, seed });
  const earlier = paths.length === 1 ? paths.find((path) => holdsAudits(path)) : undefined;
  if (earlier)
    refuseFlags(given, FIXED_BY_AUDIT, `does not apply to the audit in ${earlier}. Probe the archive itself.`);
  const flags = earlier ? given : await configured(given);
  const { audit, failure }: Replayed = earlier
    ? { audit: StoredAudit.open(earlier, "append") }
    : await auditArchives(loaded, paths, flags);
  let progress: Progress | undefined;
  exitOnInterrupt();
  try {
    if (failure !== undefined) return failure;
    if (earlier) await requireSameEnvironments(audit, flags);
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
    await (given.json ? printJson(shown) : print([toTerminal(probeSection(shown))]));
    for (const { source, message } of audit.listing.unreadable) tell(`Unreadable: ${source}: ${message}`);
    return observedAnything(result) ? EXIT.done : EXIT.unknown;
  } finally {
    audit.close();
  }
}
