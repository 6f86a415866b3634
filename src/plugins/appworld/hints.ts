/** Settings that an archive does not record, but gives away: the seed by its tokens, the timeout by its messages. */
import { z } from "zod";
import { isJsonObject, type Trace, tryParseJson } from "../../plugin.js";
import { DEFAULT_CELL_TIMEOUT, DEFAULT_SEED, timeoutIn } from "./reader.js";

const TOKEN = /\beyJ[\w-]{10,200}\.(eyJ[\w-]{10,600})\./g;

const annotations = z.object({ fittedSeed: z.int() });

function outputsOf(trace: Trace): string[] {
  return trace.steps.flatMap(({ output }) => ("text" in output ? [output.text] : []));
}

/** What the adapter needs to fit a seed. */
export function seedEvidence(trace: Trace): { expiries: number[]; logins: number; declared: unknown } {
  const requests = trace.archived.requests ?? [];
  const expiries = new Set<number>();
  for (const text of [...requests, ...outputsOf(trace)]) {
    for (const [, encoded = ""] of text.matchAll(TOKEN)) {
      const claims = tryParseJson(Buffer.from(encoded, "base64url").toString());
      if (isJsonObject(claims) && typeof claims.exp === "number") expiries.add(claims.exp);
    }
  }
  const logins = requests.filter((request) => request.includes('/auth/token"')).length;
  return { expiries: [...expiries], logins, declared: trace.settings.seed ?? DEFAULT_SEED };
}

export function hintsFor(trace: Trace): string[] {
  const hints: string[] = [];
  const seed = annotations.safeParse(tryParseJson(trace.annotations ?? "{}")).data?.fittedSeed;
  if (seed !== undefined && seed !== (trace.settings.seed ?? DEFAULT_SEED)) {
    hints.push(`archived login tokens fit seed ${seed} (fitted, not applied); to declare it, add --set seed=${seed}`);
  }
  const seconds = outputsOf(trace).map(timeoutIn).find(Boolean);
  if (seconds !== undefined && seconds !== (trace.settings.timeout_seconds ?? DEFAULT_CELL_TIMEOUT)) {
    hints.push(
      `an archived cell timed out after ${seconds} s (fitted, not applied); to declare it, add --set timeout_seconds=${seconds}`,
    );
  }
  return hints;
}
