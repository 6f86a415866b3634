/** Joins a HAR file with an audit: its runs with the traces, and what it says of the environment with the spec. */
import type { EnvironmentSpec } from "../core/environment/spec.js";
import { MASK, namesCredential } from "../core/http/credentials.js";
import type { Answers } from "../core/http/exchange.js";
import type { Har } from "../core/http/har.js";
import { canonicalRequest } from "../core/http/request.js";
import { canonicalJson } from "../core/trace/canonical.js";
import { stringifyJson } from "../core/trace/json.js";
import { parseJson } from "../core/trace/parse-json.js";
import type { Trace } from "../core/trace/trace.js";
import { sha256 } from "../support/hash.js";

/** Tells whether a recording is still this run's. */
export function hashOfCalls({ steps }: Pick<Trace, "steps">): string {
  const calls = steps.map(({ action }) =>
    action.kind === "call" ? [action.tool, canonicalJson(parseJson(action.arguments), "decimal")] : action.code,
  );
  return sha256(JSON.stringify(calls));
}

/** A run that `record` wrote is read under an id that starts with its file's name. */
function recordingOf({ runs }: Har, trace: Trace) {
  const parts = trace.id.split("/");
  const named = parts.flatMap((_, from) => runs.get(parts.slice(from).join("/")) ?? []);
  return (
    named.find(({ calls }) => calls === hashOfCalls(trace)) ?? (named.length > 0 ? "has other calls for" : "lacks")
  );
}

/** The trace with the answers for each step, and with the recorded requests as its archived ones. */
export function withAnswers(trace: Trace, har: Har): Trace {
  const run = recordingOf(har, trace);
  if (typeof run === "string") {
    const unknown = `the HAR file ${run} this run; add it with --record-http --allow-network`;
    const archived = {
      ...trace.archived,
      requests: undefined,
      absent: { ...trace.archived.absent, requests: unknown },
    };
    return { ...trace, answers: { unknown }, archived };
  }
  const answersOf = (step: number): Answers =>
    run.cut && step >= run.cut.step
      ? { unknown: `while HTTP was recorded, ${run.cut.reason}` }
      : { exchanges: run.exchanges.get(step) ?? [] };
  let carried = requestsIn(answersOf(0)) ?? [];
  const steps = trace.steps.map((step, index) => {
    const answers = answersOf(index + 1);
    const own = requestsIn(answers);
    if (step.skip !== undefined || !own) return { ...step, answers };
    // The constructor's requests count as the first step's.
    const requests = [...carried, ...own];
    carried = [];
    return { ...step, answers, requests };
  });
  const requests = steps.flatMap((step) => step.requests ?? []);
  // The clock that these requests show is the recording's, so the log's timestamps cannot bound it.
  if (requests.some((request) => showsTimeNear(request, run.started)))
    for (const step of steps) step.loggedAt = undefined;
  return { ...trace, answers: answersOf(0), steps, archived: { ...trace.archived, requests } };
}

/** Whether a text holds the year of that time, or the start of its count of seconds since the epoch. */
function showsTimeNear(text: string, time: string): boolean {
  const starts = [time.slice(0, 4), String(Date.parse(time)).slice(0, 4)];
  return (text.match(/\d{4,}/g) ?? []).some((digits) => starts.includes(digits.slice(0, 4)));
}

function requestsIn(answers: Answers) {
  if ("unknown" in answers) return undefined;
  return answers.exchanges.flatMap(({ request, aside }) => (aside ? [] : stringifyJson(canonicalRequest(request))));
}

/** A variable that held a credential gets the mask, unless the user passes it in. So a replay needs no real key. */
export function answeredFrom(spec: EnvironmentSpec, { runs, variables }: Har): EnvironmentSpec {
  const atImport = [...runs.values()].find(({ exchanges }) => exchanges.has("import"))?.exchanges.get("import");
  const standIns = Object.fromEntries(variables.filter(namesCredential).map((name) => [name, MASK]));
  return { ...spec, http: { atImport, standIns } };
}
