import picomatch from "picomatch";
import type { Selection } from "../core/store/plan.js";
import type { Trace } from "../core/trace/trace.js";
import { sha256 } from "../support/hash.js";
import { compareText } from "../support/text.js";
import { sampledByTask } from "./sample-tasks.js";

/** An id, and its end from each slash on, longest first. */
export function endsOf(id: string): string[] {
  const parts = id.split("/");
  return parts.map((_, index) => parts.slice(index).join("/"));
}

/** A glob matches a whole id, or its end from any slash on. `*` crosses slashes. */
export function caseMatcher(globs: readonly string[]): (id: string) => boolean {
  const matches = picomatch(globs.filter(Boolean), { bash: true, dot: true, nonegate: true });
  return (id) => endsOf(id).some((end) => globs.includes(end) || (end !== "" && matches(end)));
}

export type Choice = Pick<Selection, "cases" | "only" | "sample" | "sampleTasks">;

/** The traces that `--case`, `--only`, `--sample-tasks` and `--sample` choose, in their first order. */
export function selectTraces(traces: AsyncIterable<Trace> | Iterable<Trace>, choice: Choice) {
  const { cases, only, sample, sampleTasks } = choice;
  const matches = cases?.length ? caseMatcher(cases) : () => true;
  async function* filtered(): AsyncGenerator<Trace> {
    for await (const trace of traces) {
      if (matches(trace.id) && (!only || trace.archived.verdict?.success === (only === "passed"))) yield trace;
    }
  }
  const chosen = sampleTasks ? sampledByTask(filtered(), sampleTasks) : filtered();
  return sample ? sampled(chosen, sample) : chosen;
}

/** A hash of the id picks the shard, so all machines agree wherever their copy of the archive lies. */
export function inShard(id: string, shard: Selection["shard"]): boolean {
  return !shard || Number.parseInt(sha256(`shard ${id}`).slice(0, 8), 16) % shard.count === shard.index - 1;
}

/** The `size` traces whose ids hash lowest, in their first order: the same sample on every machine. */
async function* sampled(traces: AsyncIterable<Trace>, size: number): AsyncGenerator<Trace> {
  let kept: { trace: Trace; rank: string; position: number }[] = [];
  const trim = () => {
    kept = kept.sort((left, right) => compareText(left.rank, right.rank)).slice(0, size);
  };
  let position = 0;
  for await (const trace of traces) {
    kept.push({ trace, rank: sha256(`sample ${trace.id}`), position: position++ });
    if (kept.length >= 2 * size) trim();
  }
  trim();
  for (const { trace } of kept.sort((left, right) => left.position - right.position)) yield trace;
}
