import type { Witness } from "../core/contract/outcome.js";
import type { Trace } from "../core/trace/trace.js";
import { toTerminal } from "../report/document/terminal.js";
import { inBrief, placeOf, redactedDifference, witnessSides } from "../report/model/witness.js";
import { type Disclosure, redactorFor } from "../report/text/redactor.js";

/** A witness in a few lines of plain text, masked as in a report. */
export function describeWitness(witness: Witness, trace: Trace, disclosure: Disclosure = {}): string {
  const difference = inBrief(
    redactedDifference("output", witness, trace, redactorFor({ trace, attempts: [] }, disclosure)),
  );
  return `${placeOf(difference)}\n${toTerminal([witnessSides(difference)], { color: false })}`.trimEnd();
}
