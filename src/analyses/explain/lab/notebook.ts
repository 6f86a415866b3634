/** Keeps experiments in the audit's store, so that an `explain` that was interrupted need not make them again. */
import { isDeepStrictEqual } from "node:util";
import stableStringify from "fast-json-stable-stringify";
import type { Execution } from "../../../core/store/plan.js";
import type { StoredAudit } from "../../../core/store/stored-audit.js";
import type { Fit } from "../../../recover/recover.js";
import type { Depth, Experiment, Setup } from "./experiment.js";

export const EXPERIMENT = "experiment";
const SEARCH = "search";

/** One `explain`, with those that went on from it. It is stored when it starts, and again when it ends. */
interface Search {
  number: number;
  execution: Execution;
  finished: boolean;
}

type Entry = { search?: number; depth?: Depth } & Partial<Experiment & Fit>;

export const keyOfExperiment = (setup: Setup, depth: Depth) => stableStringify([setup, depth]);

export class Notebook {
  private readonly search: Search;
  private readonly goesOn: boolean;

  constructor(
    private readonly audit: StoredAudit,
    caps: Execution,
  ) {
    const execution: Execution = JSON.parse(JSON.stringify(caps));
    const last = [...audit.findings<Search>(SEARCH)].at(-1);
    this.goesOn = last?.finished === false && isDeepStrictEqual(last.execution, execution);
    this.search = { number: (last?.number ?? 0) + (this.goesOn ? 0 : 1), execution, finished: false };
    audit.addFinding(SEARCH, "", this.search);
  }

  keep(id: string, entry: object): void {
    this.audit.addFinding(EXPERIMENT, id, { id, search: this.search.number, ...entry });
  }

  finish(): void {
    this.audit.addFinding(SEARCH, "", { ...this.search, finished: true });
  }

  /** What was found for a case before the interruption. Ctrl-C may be what ended an experiment early. */
  earlier(id: string): { experiments: Map<string, Promise<Experiment>>; fit?: Fit } {
    const found: ReturnType<Notebook["earlier"]> = { experiments: new Map() };
    for (const entry of this.goesOn ? this.audit.findings<Entry>(EXPERIMENT, id) : []) {
      const { search, setup, depth, evidence, answers = {}, conditions, recovery } = entry;
      if (search !== this.search.number) continue;
      if (conditions && recovery) found.fit = { conditions, recovery };
      if (setup && depth && evidence?.ending === "complete")
        found.experiments.set(keyOfExperiment(setup, depth), Promise.resolve({ setup, evidence, answers }));
    }
    return found;
  }
}
