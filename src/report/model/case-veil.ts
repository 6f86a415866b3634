import type { CheckResult } from "../../core/contract/outcome.js";
import type { StoredCase } from "../../core/store/stored-audit.js";
import { type Disclosure, Redactor } from "../text/veil.js";

export function veilFor({ trace, attempts }: StoredCase, disclosure: Disclosure): Redactor {
  function* texts() {
    for (const { action, output } of trace.steps) {
      yield action.kind === "call" ? action.arguments : action.code;
      if ("text" in output) yield output.text;
    }
    for (const { evidence } of attempts) for (const step of evidence.steps) if (step) yield step.output;
    // A password that a cell printed with no label can still be recognised by its field name in a request.
    yield* trace.archived.requests ?? [];
  }
  return new Redactor(disclosure, { restricted: trace.restricted, texts });
}

/** A reason from the replay may quote the run's text. A reason from an archive's reader never does. */
export function redactedReason(
  { kind, reason }: Extract<CheckResult, { outcome: "unknown" }>,
  redactor: Redactor,
): string {
  return kind === "not archived" || kind === "not run" ? redactor.label(reason) : redactor.quote(reason);
}
