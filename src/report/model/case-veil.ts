import type { CheckResult } from "../../core/contract/outcome.js";
import type { StoredCase } from "../../core/store/stored-audit.js";
import { type Disclosure, Veil } from "../text/veil.js";

export function veilFor({ trace, attempts }: StoredCase, disclosure: Disclosure): Veil {
  function* texts() {
    for (const { action, output } of trace.steps) {
      yield action.kind === "call" ? action.arguments : action.code;
      if ("text" in output) yield output.text;
    }
    for (const { evidence } of attempts) for (const step of evidence.steps) if (step) yield step.output;
    // A cell may hand on a password that it only ever printed bare; its request then names it.
    yield* trace.archived.requests ?? [];
  }
  return new Veil(disclosure, { restricted: trace.restricted, texts });
}

/** What a replay reports may quote the run; what a reader says about its archive does not. */
export function veiledReason({ kind, reason }: Extract<CheckResult, { outcome: "unknown" }>, veil: Veil): string {
  return kind === "not archived" || kind === "not run" ? veil.label(reason) : veil.quote(reason);
}
