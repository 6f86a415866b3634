import type { Witness } from "../core/contract/outcome.js";
import type { Trace } from "../core/trace/trace.js";
import { toTerminal } from "../report/document/terminal.js";
import { veilFor } from "../report/model/case-veil.js";
import { inBrief, placeOf, veiledDifference, witnessSides } from "../report/model/witness.js";
import type { Disclosure } from "../report/text/veil.js";

/** A witness in a few lines of plain text, masked as in a report. */
export function describeWitness(witness: Witness, trace: Trace, disclosure: Disclosure = {}): string {
  const difference = inBrief(veiledDifference("output", witness, trace, veilFor({ trace, attempts: [] }, disclosure)));
  return `${placeOf(difference)}\n${toTerminal([witnessSides(difference)], { color: false })}`.trimEnd();
}
