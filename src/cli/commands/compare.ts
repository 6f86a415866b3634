import { existsSync, statSync } from "node:fs";
import type { Command } from "commander";
import { readBaseline } from "../../analyses/compare/baseline.js";
import { compareAudits, outcomeOf, type Side } from "../../analyses/compare/comparison.js";
import { holdsAudits, StoredAudit } from "../../core/store/stored-audit.js";
import { toTerminal } from "../../report/document/terminal.js";
import { baselineOf } from "../../report/formats/baseline.js";
import { comparisonDocument } from "../../report/formats/comparison.js";
import type { ReportOptions } from "../../report/model/report.js";
import { reportOptions } from "../../report/options.js";
import { InputError } from "../../support/errors.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import { commaList } from "../../terminal/flags.js";
import { print, printJson } from "../../terminal/output.js";

const EXITS = { match: EXIT.done, difference: EXIT.difference, unknown: EXIT.unknown };

interface CompareFlags {
  contract?: string[];
  control?: string[];
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<before>", "the folder of an audit, DIR@N, or a file from report --format baseline")
    .argument("<after>", "likewise")
    .option("--contract <name|file>", "only this contract's checks (repeatable)", commaList)
    .option("--control <list>", "only these controls", commaList)
    .option("--json", "print the result as JSON")
    .action(exitWith(compare));
}

async function readSide(reference: string, options: ReportOptions): Promise<Side> {
  if (statSync(reference, { throwIfNoEntry: false })?.isDirectory() === false) {
    const baseline = await readBaseline(reference);
    const judged = Object.values(baseline.cases[0]?.controls ?? {})[0]?.contracts ?? {};
    const lacking = options.contracts.find(({ name, masks }) => masks?.length && !Object.hasOwn(judged, name));
    if (!lacking) return baseline;
    throw new InputError(
      `${reference} was written without the contract ${lacking.name}. Write it again, with --contract.`,
    );
  }
  if (!existsSync(reference) && !holdsAudits(reference)) {
    throw new InputError(`${reference}: no such file or folder. Name an audit's folder, or a baseline.`);
  }
  const audit = StoredAudit.openForGate(reference);
  return { ...baselineOf(audit, options), audit };
}

async function compare(before: string, after: string, flags: CompareFlags): Promise<number> {
  const options = await reportOptions({ contracts: flags.contract });
  const contracts = options.contracts.filter(({ name }) => options.chosen?.includes(name));
  const [first, second] = [await readSide(before, options), await readSide(after, options)];
  try {
    const comparison = compareAudits(first, second, { contracts, controls: flags.control });
    const outcome = outcomeOf(comparison);
    await (flags.json ? printJson({ outcome, ...comparison }) : print([toTerminal(comparisonDocument(comparison))]));
    return EXITS[outcome];
  } finally {
    for (const { audit } of [first, second]) audit?.close();
  }
}
