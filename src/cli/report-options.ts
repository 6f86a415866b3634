/** Options of every command that shows an archive's text. Nothing heavy may be imported here. */
import type { Command } from "commander";
import type { ReportChoices } from "../report/options.js";
import type { Disclosure } from "../report/text/veil.js";
import { commaList } from "./options.js";

export interface ReportingFlags extends Disclosure {
  contract?: string[];
  tool?: string[];
}

export function addDisclosureOptions(command: Command): Command {
  return command
    .optionsGroup("What reports show:")
    .option("--redact", "hashes and counts in place of all archived text")
    .option("--show-secrets", "do not mask tokens and passwords")
    .option("--show-restricted", "show the text of runs that may not be published");
}

export function addReportingOptions(command: Command): Command {
  return addDisclosureOptions(command).option(
    "--tool <name>",
    "split the census by calls of a tool (default: login)",
    commaList,
  );
}

/** The flags, over what the audit itself was asked for. */
export function choicesOf(flags: ReportingFlags, kept: ReportChoices = {}): ReportChoices {
  const { redact, showSecrets, showRestricted, contract = kept.contracts, tool = kept.tools } = flags;
  return { redact, showSecrets, showRestricted, contracts: contract, tools: tool };
}
