import { replayerFor } from "../../audit/prepare.js";
import { repetitionsOf } from "../../audit/results.js";
import { type CheckName, runCheck } from "../../core/contract/checks.js";
import { judge } from "../../core/contract/judge.js";
import { Masking } from "../../core/contract/masks.js";
import type { EnvironmentOptions } from "../../core/environment/spec.js";
import type { Execution } from "../../core/store/plan.js";
import { plannedControls } from "../../core/store/plan.js";
import type { StoredAudit, StoredCase } from "../../core/store/stored-audit.js";
import { shellCommand } from "../../support/text.js";
import { ENTROPY_UNDER_R } from "./causes/randomness.js";
import { type Expectation, unmetByRepetitions, unmetByReplay } from "./compare/expectations.js";
import { Diagnosis, type Leftover } from "./diagnosis.js";
import { type Cause, EXPLANATION, type Explanation } from "./findings.js";
import type { Depth } from "./lab/experiment.js";
import { Investigation } from "./lab/investigation.js";
import { Lab } from "./lab/lab.js";
import { Notebook } from "./lab/notebook.js";
import { Recovered } from "./lab/recovered.js";
import { rootCauses, type Standing } from "./roots.js";
import { SimilarDifferences } from "./similar-differences.js";
import { compareVersions } from "./versions/history.js";
import { VersionSearch } from "./versions/search.js";

/** For a check that differs although no text does, as when only one side has an empty table. */
const NO_VALUE_DIFFERS = {
  cause: "unexplained",
  grade: "resembles",
  detail: "The check differs, but not in any value that an experiment could observe.",
  remedy: "Look at the difference with samerun show.",
} as const;

function* differingControls({ trace, attempts }: StoredCase, audit: StoredAudit, controls: string[]) {
  for (const control of controls) {
    const repetitions = repetitionsOf(attempts, control, audit.plan.repeat);
    const results = Object.entries(judge(trace, repetitions, []).checks);
    const checks = new Set(results.flatMap(([name, { outcome }]) => (outcome === "difference" ? [name] : [])));
    if (checks.size > 0 || repetitions.flat().some(({ otherwise }) => otherwise))
      yield { control, checks, attempts: repetitions.flat() };
  }
}

function depthFor(expectations: Expectation[]): Depth {
  if (expectations.some(({ graded }) => graded)) return "verdict";
  return expectations.some(({ site }) => site.check === "state" || site.check === "delta") ? "state" : "outputs";
}

/** Audits find these themselves, and call the verdict unknown. */
function* assumedSettings({ attempts }: StoredCase, control: string): Generator<Cause> {
  const { otherwise } = attempts.find((each) => each.control === control && each.evidence.otherwise)?.evidence ?? {};
  if (!otherwise) return;
  const fitted = `${otherwise.key}=${otherwise.value}`;
  const detail = `The archive does not record ${otherwise.key}. The value differs under samerun's guess, and comes back with ${fitted}.`;
  const remedy = `If that is what the run had, audit with ${shellCommand(["--set", fitted])}`;
  const check = (otherwise.channels?.[0] ?? "verdict") as CheckName;
  yield { cause: "assumed-setting", grade: "restores", check, detail, remedy, fitted, downstream: [] };
}

const keyOf = ({ site }: Expectation) => JSON.stringify(site);

const matchesUnder = (control: string, { plan }: StoredAudit, { trace, attempts }: StoredCase, check: CheckName) =>
  runCheck(check, trace, repetitionsOf(attempts, control, plan.repeat), new Masking()).outcome === "match";

/** The command that admits a case by one check, under the first control where it matches by that. */
function commandToAdmit(audit: StoredAudit, stored: StoredCase, check: CheckName): string | undefined {
  const control = audit.plan.controls.find(({ name }) => matchesUnder(name, audit, stored, check))?.name;
  const flags = ["--contract", check, ...(control === "N" ? [] : ["--control", control ?? ""])];
  return control && shellCommand(["samerun", "admit", audit.folder, ...flags]);
}

/** Where the audit saw control R bring an id back, no other control and no change of code is needed. */
function preferR(audit: StoredAudit, stored: StoredCase, cause: Cause): void {
  if (cause.cause === "entropy" && cause.check !== "repeatable" && matchesUnder("R", audit, stored, cause.check))
    cause.remedy = ENTROPY_UNDER_R;
}

/** Explains a case under each control where it differs. A later search of versions may rewrite the causes. */
async function explainCase(lab: Lab, kinds: SimilarDifferences, stored: StoredCase, controls: string[]) {
  const { trace } = stored;
  const spec = await lab.replayer.environments.specFor(trace);
  const { experiments, fit } = lab.notebook.earlier(trace.id);
  const recovered = new Recovered(lab, spec, stored, fit);
  const explained: { explanation: Explanation; leftovers: Leftover[]; standing: Standing }[] = [];
  const admitBy = (check: CheckName) => commandToAdmit(lab.audit, stored, check);
  for (const { control, checks, attempts } of differingControls(stored, lab.audit, controls)) {
    const archived = unmetByReplay(trace, attempts, checks);
    const known = new Set(archived.map(keyOf));
    const unrepeatable = checks.has("repeatable") ? unmetByRepetitions(trace, attempts) : [];
    const between = unrepeatable.filter((expectation) => !known.has(keyOf(expectation)));
    const depth = depthFor([...archived, ...between]);
    const investigation = new Investigation(lab, trace, spec, attempts, depth, experiments, recovered);
    const diagnoses = [
      new Diagnosis(investigation, archived, true, kinds, admitBy),
      new Diagnosis(investigation, between, false, kinds, admitBy),
    ];
    for (const diagnosis of diagnoses) await diagnosis.run();
    const causes = [...diagnoses.flatMap(({ list }) => list.causes), ...assumedSettings(stored, control)];
    if (causes.length === 0) causes.push({ ...NO_VALUE_DIFFERS, check: [...checks][0] as CheckName, downstream: [] });
    for (const cause of causes) if (control !== "R") preferR(lab.audit, stored, cause);
    explained.push({
      explanation: { id: trace.id, source: trace.source, control, causes },
      leftovers: diagnoses.flatMap(({ leftovers }) => leftovers),
      standing: {
        unexamined: new Set(diagnoses.flatMap(({ list }) => [...list.unexamined])),
        mended: new Set(diagnoses.flatMap(({ list }) => [...list.mended])),
      },
    });
  }
  return explained;
}

const DEFAULT_BUDGET = 300;
/** This many cases are explained together, so that their experiments share hosts while memory stays bounded. */
const BATCH = 128;

export interface ExplainOptions {
  /** The cases to explain. By default all cases are explained, under all of the audit's controls. */
  ids?: string[];
  controls?: string[];
  /** The most experiments on one case under one control. */
  budget?: number;
  /** Search other versions of the environment, its dependencies and Python. This installs them. */
  versions?: boolean;
  /** Replaces the audit's caps and isolation. */
  execution?: Execution;
  jobs?: number;
  signal?: AbortSignal;
  progress?: EnvironmentOptions["progress"];
  onStart?: (cases: number) => void;
  onCase?: () => void;
}

export interface Explained {
  explanations: Explanation[];
  experiments: number;
  /** Versions that would not install or import. */
  skipped: { version: string; reason: string }[];
  warnings: string[];
}

async function explainAll(lab: Lab, options: ExplainOptions): Promise<Explained> {
  const { audit } = lab;
  const { controls = plannedControls(audit.plan).map(({ name }) => name) } = options;
  const load = (id: string) => audit.case(id) as StoredCase;
  const ids = (options.ids ?? audit.caseIds()).filter(
    (id) => !differingControls(load(id), audit, controls).next().done,
  );
  const explanations: Explanation[] = [];
  const kinds = new SimilarDifferences();
  const search = new VersionSearch(lab, options.versions ? "all" : "recent commits");
  options.onStart?.(ids.length);
  for (let start = 0; start < ids.length; start += BATCH) {
    const batch = ids
      .slice(start, start + BATCH)
      .map((id) => explainCase(lab, kinds, load(id), controls).finally(options.onCase));
    const results = (await Promise.all(batch)).flat();
    const keep = () =>
      results.map(({ explanation, standing }) => {
        const found = { ...explanation, causes: rootCauses(explanation.causes, standing) };
        audit.addFinding(EXPLANATION, found.id, found);
        return found;
      });
    // What is known so far is kept even if the search of versions is interrupted.
    await search.explain(results.flatMap(({ leftovers }) => leftovers)).finally(() => explanations.push(...keep()));
  }
  lab.notebook.finish();
  const skipped = [...search.skipped].map(([version, reason]) => ({ version, reason }));
  skipped.sort((one, other) => compareVersions(one.version, other.version));
  return { explanations, experiments: lab.experiments, skipped, warnings: search.histories.warnings };
}

/** Finds the causes of an audit's differences by experiment, and stores the causes and the experiments. */
export async function explainAudit(audit: StoredAudit, options: ExplainOptions = {}): Promise<Explained> {
  const { execution = audit.plan.execution, budget = DEFAULT_BUDGET } = options;
  const replayer = replayerFor({ ...audit.plan, execution }, options);
  const failure = new AbortController();
  const stop = () => {
    failure.abort(options.signal?.reason);
    return replayer.runner.close();
  };
  options.signal?.addEventListener("abort", stop);
  try {
    return await explainAll(new Lab(audit, replayer, new Notebook(audit, execution), budget, failure.signal), options);
  } finally {
    options.signal?.removeEventListener("abort", stop);
    await stop();
    audit.flush();
  }
}
