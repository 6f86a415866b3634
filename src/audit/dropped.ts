import type { Trace } from "../core/trace/trace.js";
import { compareText } from "../support/text.js";

/** Of the `runs` that were judged and call this tool, or are of this family, `dropped` were not admitted. */
export interface DroppedGroup {
  name: string;
  runs: number;
  dropped: number;
}

export type Dropped = Record<"byTool" | "byFamily", DroppedGroup[]>;

/** Shows how a gate skews a set of runs, as when it drops every run that calls a tool which reads the clock. */
export class DropCounter {
  private readonly tools = new Map<string, DroppedGroup>();
  private readonly families = new Map<string, DroppedGroup>();

  add({ steps, family }: Trace, isDropped: boolean): void {
    const count = (groups: Map<string, DroppedGroup>, name: string) => {
      const { runs = 0, dropped = 0 } = groups.get(name) ?? {};
      groups.set(name, { name, runs: runs + 1, dropped: dropped + Number(isDropped) });
    };
    for (const tool of new Set(steps.flatMap(({ action }) => action.tool ?? []))) count(this.tools, tool);
    count(this.families, family);
  }

  /** The groups that lost a run, starting with those that lost the largest share. */
  get dropped(): Dropped {
    const worstFirst = (groups: Map<string, DroppedGroup>) =>
      [...groups.values()]
        .filter(({ dropped }) => dropped > 0)
        .sort((a, b) => b.dropped / b.runs - a.dropped / a.runs || b.runs - a.runs || compareText(a.name, b.name));
    return { byTool: worstFirst(this.tools), byFamily: worstFirst(this.families) };
  }
}
