/** What `explain` and `probe` added to an audit, redacted. */
import { type Explanation, storedExplanations } from "../../analyses/explain/findings.js";
import type { ProbeResult } from "../../analyses/probe/result.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { type Disclosure, Redactor } from "../text/redactor.js";

/** The fields of a probe's result, by how they are redacted. */
const RUN_TEXT = new Set(["outputs", "lines", "continuation"]);
const MESSAGES = new Set(["missing", "reason"]);
const LABELS = new Set(["tool", "table", "affected"]);

/** A cause's example was cut before it could be masked, so reports show the case's own witness in its place. */
export function redactedExplanations(audit: StoredAudit, id: string, redactor: Redactor): Explanation[] {
  return storedExplanations(audit, id).map((explanation) => ({
    ...explanation,
    causes: explanation.causes.map(({ example: _example, ...cause }) => ({
      ...cause,
      path: cause.path && redactor.quote(cause.path),
      detail: redactor.label(cause.detail),
      fitted: cause.fitted && redactor.label(cause.fitted),
      downstream: cause.downstream.map((site) => ({ ...site, path: site.path && redactor.quote(site.path) })),
    })),
  }));
}

export function redactedProbe(result: ProbeResult, disclosure: Disclosure): ProbeResult {
  function redacted(value: unknown, key: string, redactor: Redactor): unknown {
    if (typeof value === "string") {
      if (RUN_TEXT.has(key)) return redactedLine(value, redactor);
      if (MESSAGES.has(key)) return redactor.quote(value);
      return LABELS.has(key) ? redactor.label(value) : value;
    }
    if (Array.isArray(value)) return value.map((item) => redacted(item, key, redactor));
    if (typeof value !== "object" || value === null) return value;
    const own =
      "id" in value ? new Redactor(disclosure, { restricted: "restricted" in value && !!value.restricted }) : redactor;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, redacted(member, name, own)]));
  }
  return redacted(result, "", new Redactor(disclosure)) as ProbeResult;
}

/** In `column: before -> after`, a column such as `password` marks both values as secrets. */
function redactedLine(text: string, redactor: Redactor): string {
  const [, start, column, before, after] = /^(~ .{0,500} (\w+): )(".{0,500}") -> (".*)$/.exec(text) ?? [];
  if (redactor.hidesText || start === undefined) return redactor.text(text);
  return `${redactor.text(start)}${[before, after].map((value = "") => redactor.value(value, column)).join(" -> ")}`;
}

/** The latest result of each probe. */
export function redactedProbes(audit: StoredAudit, disclosure: Disclosure): ProbeResult[] {
  const latest = new Map([...audit.findings<ProbeResult>("probe")].map((result) => [result.probe, result]));
  return [...latest.values()].map((result) => redactedProbe(result, disclosure));
}
