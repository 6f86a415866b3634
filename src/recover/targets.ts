/** What a search tries to get back: each text that the archive holds, cut into fields. */
import { differencesBetween } from "../core/contract/compare-observations.js";
import { observeArchive, observeAttempt } from "../core/contract/observation.js";
import type { Evidence } from "../core/environment/evidence.js";
import { type Field, Outline } from "../core/trace/alignment.js";
import { canonicalJson } from "../core/trace/canonical.js";
import { firstGap } from "../core/trace/gap.js";
import { errorFlagsDiffer, normalizeOutput } from "../core/trace/output.js";
import { parseJson } from "../core/trace/parse-json.js";
import { sameTable } from "../core/trace/state.js";
import type { Trace } from "../core/trace/trace.js";

/** A step's output, a request, a table of the state, or the rest of what the archive holds. */
export interface Target {
  /** The last step that can affect it, from 1. */
  step: number;
  isOutput: boolean;
  outline: Outline;
  fields: ArchivedField[];
  /** What an attempt showed in its place, if it got that far. */
  textIn(evidence: Evidence): string | undefined;
  isMetBy(evidence: Evidence, text: string): boolean;
}

export interface ArchivedField extends Field {
  target: Target;
  /** Its position among the fields of its target. */
  index: number;
}

function targetOf(text: string, parts: Pick<Target, "step" | "textIn"> & Partial<Target>): Target {
  const outline = new Outline(text);
  const target: Target = { isOutput: false, isMetBy: (_, shown) => shown === text, ...parts, outline, fields: [] };
  target.fields = outline.fields.map((field, index) => ({ ...field, target, index }));
  return target;
}

function outputs({ steps }: Trace): Target[] {
  return steps.flatMap(({ output, skip }, at) => {
    if (skip !== undefined || !("text" in output)) return [];
    const text = normalizeOutput(output.text);
    return targetOf(text, {
      step: at + 1,
      isOutput: true,
      textIn: (evidence) => (evidence.steps[at] ? normalizeOutput(evidence.steps[at].output) : undefined),
      isMetBy: (evidence, shown) => shown === text && !errorFlagsDiffer(output, evidence.steps[at] ?? {}),
    });
  });
}

/** Keys are sorted, so that two spellings of a value line up. Numbers read as people write them. */
const plainJson = (json: string | undefined) =>
  json &&
  canonicalJson(parseJson(json)).replace(/"(?:[^"\\]|\\.)*"|-?\d+e-?\d+/g, (token) =>
    token.startsWith('"') ? token : String(Number(token)),
  );

/** A HAR file has requests by step. Other archives list them for the whole run. */
function requests({ archived, steps }: Trace): Target[] {
  const listed = (texts: string[] = [], step: number, resultsIn: (evidence: Evidence) => Evidence["steps"]) =>
    texts.map((request, at) => {
      const made = (evidence: Evidence) => resultsIn(evidence).flatMap((result) => result?.requests ?? []);
      return targetOf(plainJson(request) ?? "", { step, textIn: (evidence) => plainJson(made(evidence)[at]?.request) });
    });
  const byStep = steps.flatMap((step, at) =>
    listed(step.requests, at + 1, (evidence) => evidence.steps.slice(at, at + 1)),
  );
  return byStep.length > 0 ? byStep : listed(archived.requests, steps.length, (evidence) => evidence.steps);
}

function tables({ archived }: Trace): Target[] {
  return (archived.states ?? []).flatMap(({ after, tables: named }) =>
    Object.entries(named).flatMap(([name, table]) => {
      if (table.json === undefined) return [];
      const twinIn = (evidence: Evidence) => evidence.snapshots.find((each) => each.after === after)?.tables?.[name];
      return targetOf(plainJson(table.json) ?? "", {
        step: after,
        textIn: (evidence) => plainJson(twinIn(evidence)?.json),
        isMetBy: (evidence) => sameTable(table, twinIn(evidence) ?? { form: table.form }),
      });
    }),
  );
}

/** Fingerprints, change streams and the verdict have no fields to fit. Their text says how they differ. */
function rest(trace: Trace): Target {
  const archive = observeArchive(trace);
  function textIn(evidence: Evidence): string {
    const attempt = observeAttempt(evidence, trace.steps.length);
    const differences = [...differencesBetween(archive, attempt, ["state", "delta", "verdict", "tests"])];
    return differences.length === 0 ? "" : JSON.stringify(differences);
  }
  return targetOf("", { step: trace.steps.length, textIn });
}

/** In the order of their steps. After a gap only outputs are fitted, since the rest cannot be judged there. */
export function targetsOf(trace: Trace): Target[] {
  // A step shows nothing right until its requests are right and get their answers.
  const all = [...requests(trace), ...outputs(trace), ...tables(trace), rest(trace)];
  const last = firstGap(trace)?.after ?? trace.steps.length;
  return all.filter(({ step, isOutput }) => isOutput || step <= last).sort((one, other) => one.step - other.step);
}
