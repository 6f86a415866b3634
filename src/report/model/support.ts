/** Which rungs of the ladder an archive can support. */
import { CHECK_NAMES, type CheckName } from "../../core/contract/checks/index.js";
import type { Contract } from "../../core/contract/judge.js";
import type { CaseSummary } from "./case-summary.js";

export interface Support {
  /** The contracts to show people, strictest first. */
  shown: Contract[];
  /** The one that the answer and the census are about. */
  headline: Contract;
  /** The checks that no case could decide. */
  undecided: CheckName[];
}

/** `chosen` names the contracts that the user asked for: they always show, and the first is the headline. */
export function supportOf(cases: readonly CaseSummary[], contracts: Contract[], chosen: readonly string[]): Support {
  const decides = (check: CheckName) => (each: CaseSummary) =>
    Object.values(each.controls).some(({ checks }) => checks[check].outcome !== "unknown");
  const decided = new Map(CHECK_NAMES.map((check) => [check, cases.filter(decides(check)).length]));
  const reach = ({ checks }: Contract) => Math.min(...checks.map((check) => decided.get(check) ?? 0));
  const supported = contracts.filter((contract) => reach(contract) > 0);
  // A few rich traces in a poor archive must not make the answer "mostly unknown".
  const widest = Math.max(...supported.map(reach));
  const headline =
    contracts.find(({ name }) => name === chosen[0]) ??
    supported.find((contract) => reach(contract) >= widest / 2) ??
    contracts.find(({ name }) => name === "output");
  if (!headline) throw new Error("a report needs the shipped contracts");
  return {
    shown: contracts.filter((each) => supported.includes(each) || chosen.includes(each.name) || each === headline),
    headline,
    undecided: CHECK_NAMES.filter((check) => decided.get(check) === 0),
  };
}
