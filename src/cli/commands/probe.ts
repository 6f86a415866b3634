import type { Command } from "commander";
import { loadProbe, type Probe } from "../../analyses/probe/load-probe.js";
import { probeAudit, qualifyingAudit } from "../../analyses/probe/probe-audit.js";
import type { ProbeResult } from "../../analyses/probe/result.js";
import { auditRequestOf } from "../../audit/audit.js";
import { executionOf } from "../../core/store/plan.js";
import { holdsAudits, StoredAudit } from "../../core/store/stored-audit.js";
import { toTerminal } from "../../report/document/terminal.js";
import { redactedProbe } from "../../report/model/findings.js";
import { keepChoices, reportOptions } from "../../report/options.js";
import { refreshReports } from "../../report/render.js";
import { probeSection } from "../../report/sections/probes.js";
import { plural } from "../../support/text.js";
import { EXIT, exitOnInterrupt, exitWith } from "../../terminal/exit.js";
import {
  addDisclosureOptions,
  addReplayOptions,
  commaList,
  configured,
  type Flags,
  positiveInteger,
  refuseFlags,
  wholeNumber,
} from "../../terminal/flags.js";
import { Progress, print, printJson, tell } from "../../terminal/output.js";
import { FIXED_BY_AUDIT, requireSameEnvironments } from "../earlier-audit.js";
import { type Replayed, replayWithProgress } from "../replay.js";

interface ProbeFlags extends Flags {
  control?: string[];
  contract?: string;
  at?: number;
  budget?: number;
  seed?: number;
}

export function define(command: Command): void {
  command
    .argument(
      "<probe>",
      "rng-alignment, credential-equality, oracle-export, restore-calibration, hidden-state or a file",
    )
    .argument("<archive...>", "files or folders of runs, or the folder of an audit")
    .option("--out <dir>", "where the evidence and reports go (default: audit)")
    .option("--control <list>", "the controls of the two sides (default: the probe's)", commaList)
    .option("--contract <name>", "what both sides must first meet (default: the probe's)")
    .option("--at <n>", "branch after this many steps (default: the probe's)", wholeNumber)
    .option("--repeat <n>", "paired repetitions (default: 2)", positiveInteger)
    .option("--budget <n>", "how many actions a search may try", positiveInteger)
    .option("--seed <n>", "the seed of a search", wholeNumber)
    .option("--json", "print the result as JSON");
  addDisclosureOptions(addReplayOptions(command)).action(exitWith(probe));
}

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

async function probe(name: string, paths: string[], given: ProbeFlags): Promise<number> {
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
      execution: executionOf(flags, audit.plan.execution),
      onStart: (cases) => {
        if (cases > 0) tell(`Probing ${plural(cases, "admitted run")}`);
        progress = new Progress(cases, "runs");
        return () => progress?.advance();
      },
    }).finally(() => progress?.stop());
    await refreshReports(audit);
    const shown = redactedProbe(result, flags);
    await (given.json ? printJson(shown) : print([toTerminal(probeSection(shown))]));
    for (const { source, message } of audit.listing.unreadable) tell(`Unreadable: ${source}: ${message}`);
    return observedAnything(result) ? EXIT.done : EXIT.unknown;
  } finally {
    audit.close();
  }
}
