import type { Trace } from "../core/trace/trace.js";
import { groupBy } from "../support/group-by.js";
import { sha256 } from "../support/hash.js";
import { compareText } from "../support/text.js";

/** What the runs of one task have in common. */
export const taskKeyOf = ({ environment = "", taskId, family }: Trace) => `${environment} ${taskId ?? family}`;

/**
 * Every run of `size` tasks, in their first order. Where models ran different tasks, it chooses among those that the
 * most of them share. That is known only at the end, so it holds all runs in memory.
 */
export async function* sampledByTask(traces: AsyncIterable<Trace>, size: number): AsyncGenerator<Trace> {
  const all: Trace[] = [];
  for await (const trace of traces) all.push(trace);
  const tasks = [...groupBy(all, taskKeyOf)].map(([key, runs]) => {
    const evaluations = [...new Set(runs.map(({ model, archive }) => JSON.stringify([model, archive])))];
    return { key, evaluations, rank: sha256(`sample ${key}`) };
  });
  const widest = new Map<string, number>();
  for (const { evaluations } of tasks) {
    for (const each of evaluations) widest.set(each, Math.max(widest.get(each) ?? 0, evaluations.length));
  }
  const shared = tasks.filter(({ evaluations }) =>
    evaluations.every((each) => widest.get(each) === evaluations.length),
  );
  const chosen = shared.sort((left, right) => compareText(left.rank, right.rank)).slice(0, size);
  const keys = new Set(chosen.map(({ key }) => key));
  yield* all.filter((trace) => keys.has(taskKeyOf(trace)));
}
