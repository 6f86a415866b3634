import { replayerFor } from "../../audit/prepare.js";
import type { EnvironmentOptions } from "../../core/environment/spec.js";
import type { Execution } from "../../core/store/plan.js";
import type { StoredAudit, StoredCase } from "../../core/store/stored-audit.js";
import { withoutRepeats } from "./cause-list.js";
import { differingControls, explainCase } from "./explain-case.js";
import { EXPLANATION, type Explanation } from "./findings.js";
import { Lab } from "./lab/lab.js";
import { compareVersions } from "./versions/history.js";
import { VersionSearch } from "./versions/search.js";

const DEFAULT_BUDGET = 300;
/** Cases whose experiments share hosts, and are held in memory together. */
const BATCH = 128;

export interface ExplainOptions {
  /** All of the audit's by default, as are the controls. */
  ids?: string[];
  controls?: string[];
  /** The most experiments on one case under one control. */
  budget?: number;
  /** Search other versions of the environment, its dependencies and Python. This installs them. */
  versions?: boolean;
  /** In place of the audit's caps and isolation. */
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
  const { controls = audit.plan.controls.map(({ name }) => name), budget = DEFAULT_BUDGET } = options;
  const load = (id: string) => audit.case(id) as StoredCase;
  const ids = (options.ids ?? audit.caseIds()).filter(
    (id) => !differingControls(load(id), audit, controls).next().done,
  );
  const explanations: Explanation[] = [];
  const search = new VersionSearch(lab);
  options.onStart?.(ids.length);
  for (let start = 0; start < ids.length; start += BATCH) {
    const batch = ids
      .slice(start, start + BATCH)
      .map((id) => explainCase(lab, load(id), controls, budget).finally(options.onCase));
    const results = (await Promise.all(batch)).flat();
    if (options.versions) await search.explain(results.flatMap(({ leftovers }) => leftovers));
    for (const { explanation } of results) {
      explanation.causes = withoutRepeats(explanation.causes);
      audit.addFinding(EXPLANATION, explanation.id, explanation);
      explanations.push(explanation);
    }
  }
  const skipped = [...search.skipped].map(([version, reason]) => ({ version, reason }));
  skipped.sort((one, other) => compareVersions(one.version, other.version));
  return { explanations, experiments: lab.experiments, skipped, warnings: search.histories.warnings };
}

/** Finds the causes of an audit's differences by experiment, and adds both to its store. The ladder is not touched. */
export async function explainAudit(audit: StoredAudit, options: ExplainOptions = {}): Promise<Explained> {
  const replayer = replayerFor({ ...audit.plan, execution: options.execution ?? audit.plan.execution }, options);
  const failure = new AbortController();
  const stop = () => {
    failure.abort(options.signal?.reason);
    return replayer.runner.close();
  };
  options.signal?.addEventListener("abort", stop);
  try {
    return await explainAll(new Lab(audit, replayer, failure.signal), options);
  } finally {
    options.signal?.removeEventListener("abort", stop);
    await stop();
    audit.flush();
  }
}
