/** Masks a run's texts for a baseline. A secret that changed must show as a change, and none may be guessed. */
import { createHmac } from "node:crypto";
import type { MaskMaker } from "../../analyses/check/side.js";
import type { Evidence } from "../../core/environment/evidence.js";
import type { Trace } from "../../core/trace/trace.js";
import { findSecrets } from "../../support/secrets.js";
import { type Disclosure, Redactor, textsOfTrace } from "./redactor.js";

function* textsOfAttempt(evidence: Evidence | undefined): Generator<string> {
  for (const step of evidence?.steps ?? []) {
    if (step) yield* [step.output, ...(step.requests ?? []).map(({ request }) => request)];
  }
}

/**
 * A secret that the log holds is named by its number there. Any other comes from the tools or their data, and is named
 * by a hash that is keyed with the log.
 */
function namesOfSecrets(trace: Trace): (secret: string) => string {
  const texts = [...textsOfTrace(trace), trace.task];
  const logged = [
    ...new Set(texts.flatMap((text) => [...findSecrets(text)].map(({ start, end }) => text.slice(start, end)))),
  ];
  const key = JSON.stringify(trace.steps.map(({ action }) => action));
  return (secret) =>
    logged.includes(secret)
      ? String(logged.indexOf(secret) + 1)
      : `#${createHmac("sha256", key).update(secret).digest("hex").slice(0, 6)}`;
}

/** The mask is the same whatever a command is asked to show, but for `redact`, which hashes every text. */
export function baselineMasks({ redact, showRestricted }: Disclosure): MaskMaker {
  return (trace, evidence) => {
    let nameOf: ((secret: string) => string) | undefined;
    const redactor = new Redactor(
      { redact, showRestricted },
      {
        restricted: trace.restricted,
        texts: () => [...textsOfTrace(trace), trace.task, ...textsOfAttempt(evidence)],
        nameOf(secret) {
          nameOf ??= namesOfSecrets(trace);
          return nameOf(secret);
        },
      },
    );
    const { hidesText } = redactor;
    return {
      mask: (text) => (hidesText ? redactor.quote(text) : redactor.text(text)),
      hasSecrets: () =>
        hidesText || nameOf !== undefined || [...textsOfTrace(trace)].some((text) => !findSecrets(text).next().done),
    };
  };
}
