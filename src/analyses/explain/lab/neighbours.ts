/** The cases that a harness is likely to have run in one process with a case. */
import { dirname } from "node:path";
import type { Evidence } from "../../../core/environment/evidence.js";
import type { Trace } from "../../../core/trace/trace.js";
import { sha256 } from "../../../support/hash.js";
import type { Inquiry } from "./inquiry.js";
import type { Lab } from "./lab.js";
import { requestFor, scriptTo } from "./perform.js";
import type { Trial } from "./setup.js";

/** A longer file is cut into blocks, which bounds the cases that run before one. */
const BLOCK = 50;
/** A block this short is run twice over, so that each case follows every other. */
const SHORT_BLOCK = 25;

const digestOf = ({ steps, snapshots }: Evidence) =>
  sha256(JSON.stringify([steps.map((step) => step?.output), snapshots.map(({ tables }) => tables)]));

export class Neighbours {
  private blocks?: Map<string, string[]>;
  private readonly passes = new Map<string, Promise<{ id: string; digest: string }[]>>();

  constructor(private readonly lab: Lab) {}

  /** The ids of a case's block, in the archive's order: from its file, or if it is alone there, from its folder. */
  blockOf(id: string): string[] {
    this.blocks ??= this.listBlocks();
    return this.blocks.get(id) ?? [id];
  }

  /**
   * The cases after which this one runs otherwise than it does alone, if there are any. One pass through its block
   * answers that for all of the block's cases, where an experiment for each would cost the square.
   */
  async disturbing(inquiry: Inquiry, alone: Trial): Promise<string[] | undefined> {
    const { id } = inquiry.trace;
    const block = this.blockOf(id);
    if (block.length < 2) return undefined;
    const key = JSON.stringify([block[0], inquiry.depth === "outputs", alone.setup.conditions]);
    const pass =
      this.passes.get(key) ?? this.runPass(inquiry, alone, block.length > SHORT_BLOCK ? block : [...block, ...block]);
    this.passes.set(key, pass);
    const ran = await pass;
    const digest = digestOf(alone.evidence);
    const at = ran.findLastIndex((each) => each.id === id && each.digest !== digest);
    return at > 0 ? ran.slice(0, at).map((each) => each.id) : undefined;
  }

  private async runPass({ spec, depth }: Inquiry, { setup }: Trial, ids: string[]) {
    const { lab } = this;
    const traces = lab.traces(ids);
    const scripts = traces.map((trace) => ({ ...scriptTo(depth, trace), grade: undefined }));
    const attempts = await lab.inTurn({ spec, setup }, () =>
      lab.replayer.runner.attemptsInOneProcess(requestFor(spec, setup), scripts),
    );
    const ran = attempts
      .filter(({ ending }) => ending === "complete")
      .map((evidence, index) => ({ id: (traces[index] as Trace).id, digest: digestOf(evidence) }));
    lab.keep(ids[0] ?? "", { setup, inOneProcess: ran });
    return ran;
  }

  private listBlocks(): Map<string, string[]> {
    const traces = Array.from(this.lab.audit.traces(), ({ id, source, environment }: Trace) => ({
      id,
      source,
      environment,
    }));
    const inFile = new Map<string, number>();
    for (const { source } of traces) inFile.set(source, (inFile.get(source) ?? 0) + 1);
    const open = new Map<string, string[]>();
    return new Map(
      traces.map(({ id, source, environment }) => {
        const key = `${environment} ${inFile.get(source) === 1 ? dirname(source) : source}`;
        const last = open.get(key);
        const block = last && last.length < BLOCK ? last : [];
        block.push(id);
        open.set(key, block);
        return [id, block];
      }),
    );
  }
}
