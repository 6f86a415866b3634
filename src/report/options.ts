import { ladderContracts, loadContract } from "../audit/contracts.js";
import type { Contract } from "../core/contract/judge.js";
import { StoredAudit } from "../core/store/stored-audit.js";
import type { ReportOptions } from "./model/report.js";
import type { Disclosure } from "./text/redactor.js";

const FINDING = "report-choices";

/** What the user asked of the reports. */
export interface ReportChoices extends Disclosure {
  /** Shipped ones by name, or the user's own. The first is the headline. */
  contracts?: (string | Contract)[];
  tools?: string[];
}

export async function reportOptions({ contracts = [], ...others }: ReportChoices = {}): Promise<ReportOptions> {
  const chosen = await Promise.all(contracts.map((each) => (typeof each === "string" ? loadContract(each) : each)));
  return { ...others, contracts: await ladderContracts(chosen), chosen: chosen.map(({ name }) => name) };
}

/** Keeps an audit's choices beside its evidence, so that later reports have its contracts, and stay redacted. */
export function keepChoices(audit: StoredAudit, { contracts, chosen = [], ...others }: ReportOptions): void {
  const choices = {
    ...others,
    contracts: chosen.flatMap((name) => contracts.find((each) => each.name === name) ?? []),
  };
  audit.addFinding(FINDING, "", choices satisfies ReportChoices);
}

export function keptChoices(audit: StoredAudit): ReportChoices {
  return [...audit.findings<ReportChoices>(FINDING)].at(-1) ?? {};
}

/** A resumed or merged audit keeps the first one's contracts and tools, and is redacted if any of them was. */
export function inheritedChoices(references: string[]): ReportChoices {
  const kept = references.map((reference) => {
    const audit = StoredAudit.open(reference);
    try {
      return keptChoices(audit);
    } finally {
      audit.close();
    }
  });
  return { contracts: kept[0]?.contracts, tools: kept[0]?.tools, redact: kept.some(({ redact }) => redact) };
}
