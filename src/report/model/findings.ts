/** What `explain` and `probe` added to an audit, veiled. */
import { type Explanation, storedExplanations } from "../../analyses/explain/findings.js";
import type { ProbeResult } from "../../analyses/probe/result.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { type Disclosure, Veil } from "../text/veil.js";

/** Fields of a probe's result that hold a run's text, that may quote it, and that name its tools and tables. */
const RUN_TEXT = new Set(["outputs", "lines", "continuation"]);
const MESSAGES = new Set(["missing", "reason"]);
const LABELS = new Set(["tool", "table", "affected"]);

/** A cause's example was cut before it could be masked, so reports show the case's own witness in its place. */
export function veiledExplanations(audit: StoredAudit, id: string, veil: Veil): Explanation[] {
  return storedExplanations(audit, id).map((explanation) => ({
    ...explanation,
    causes: explanation.causes.map(({ example: _example, ...cause }) => ({
      ...cause,
      path: cause.path && veil.quote(cause.path),
      detail: veil.label(cause.detail),
      fitted: cause.fitted && veil.label(cause.fitted),
      downstream: cause.downstream.map((site) => ({ ...site, path: site.path && veil.quote(site.path) })),
    })),
  }));
}

export function veiledProbe(result: ProbeResult, disclosure: Disclosure): ProbeResult {
  function veiled(value: unknown, key: string, veil: Veil): unknown {
    if (typeof value === "string") {
      if (RUN_TEXT.has(key)) return line(value, veil);
      if (MESSAGES.has(key)) return veil.quote(value);
      return LABELS.has(key) ? veil.label(value) : value;
    }
    if (Array.isArray(value)) return value.map((item) => veiled(item, key, veil));
    if (typeof value !== "object" || value === null) return value;
    const own =
      "id" in value ? new Veil(disclosure, { restricted: "restricted" in value && !!value.restricted }) : veil;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, veiled(member, name, own)]));
  }
  return veiled(result, "", new Veil(disclosure)) as ProbeResult;
}

/** In `column: before -> after`, the column's name marks both values. */
function line(text: string, veil: Veil): string {
  const [, start, column, before, after] = /^(~ .{0,500} (\w+): )(".{0,500}") -> (".*)$/.exec(text) ?? [];
  if (veil.opaque || start === undefined) return veil.text(text);
  return `${veil.text(start)}${[before, after].map((value = "") => veil.value(value, column)).join(" -> ")}`;
}

/** The latest result of each probe. */
export function veiledProbes(audit: StoredAudit, disclosure: Disclosure): ProbeResult[] {
  const latest = new Map([...audit.findings<ProbeResult>("probe")].map((result) => [result.probe, result]));
  return [...latest.values()].map((result) => veiledProbe(result, disclosure));
}
