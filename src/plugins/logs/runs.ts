/** What the readers of general logs share. */

import { type ArchiveFile, InputError, type Paired, type ReadItem, type Trace } from "../../plugin.js";

/** A map from keys to lists, in order of first appearance. */
export class ListsByKey<Item> extends Map<string, Item[]> {
  static of<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): ListsByKey<Item> {
    const lists = new ListsByKey<Item>();
    for (const item of items) lists.add(keyOf(item), item);
    return lists;
  }

  add(key: string, item: Item): void {
    const list = this.get(key);
    if (list) list.push(item);
    else this.set(key, [item]);
  }
}

export interface Run extends Paired, Partial<Pick<Trace, "family" | "task" | "settings" | "archived" | "annotations">> {
  /** The log's own name for the run, or its position in the file. */
  id: string;
  /** Why the log is known to lack some of the run's calls. */
  gap?: string | undefined;
  /** How many steps come before that gap. Without it, the calls may be missing from the very start. */
  gapAfter?: number | undefined;
}

export const NO_ARGUMENTS = "its arguments were not captured";

const NO_CALLS = "the log holds no tool call, which does not show that none was made";

/** Turns one file's runs into traces, and keeps count of what the user should be warned about. */
export class RunBuilder {
  private readonly leftOut = new Map<string, number>();
  private runs = 0;
  private withoutCalls = 0;

  constructor(private readonly file: ArchiveFile) {}

  /** @param what A singular noun phrase, such as `item of unknown type "x"`. */
  leaveOut(what: string, count = 1): void {
    if (count > 0) this.leftOut.set(what, (this.leftOut.get(what) ?? 0) + count);
  }

  trace({ id, steps, orphans, orphanAfter = 0, gap, gapAfter = 0, ...declared }: Run): ReadItem {
    this.runs++;
    if (steps.length === 0) this.withoutCalls++;
    this.leaveOut("result without a call", orphans);
    const incomplete =
      gap ?? (orphans > 0 ? `the log has ${orphans} result${orphans === 1 ? "" : "s"} without a call` : undefined);
    const stepsUnknown = incomplete ?? (steps.length === 0 ? NO_CALLS : undefined);
    const known = Math.min(gap ? gapAfter : steps.length, orphans > 0 ? orphanAfter : steps.length);
    const { stem, source } = this.file;
    const defaults = { id: `${stem}/${id}`, source, family: stem, task: "{}", settings: {}, archived: {} };
    return {
      trace: {
        ...defaults,
        ...declared,
        steps,
        ...(stepsUnknown && { stepsUnknown }),
        ...(known < steps.length && { gapAfter: known }),
        ...(incomplete && { incomplete }),
      },
    };
  }

  *warnings(): Generator<ReadItem> {
    if (this.withoutCalls > 0) {
      const found = `no tool calls in ${this.withoutCalls} of ${this.runs} run${this.runs === 1 ? "" : "s"}`;
      yield { warning: `${found}, which can only be unknown; calls written in a message's prose are not read` };
    }
    const kinds = [...this.leftOut].map(([what, count]) => `${what} (${count})`);
    if (kinds.length > 0) yield { warning: `left out: ${kinds.slice(0, 10).join(", ")}` };
  }
}

/** Reads one run, so that a fault in it costs no other. */
export function* orUnreadable(place: string, read: () => ReadItem | undefined): Generator<ReadItem> {
  let item: ReadItem | undefined;
  try {
    item = read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    item = { unreadable: `${place}: ${error.message}` };
  }
  if (item) yield item;
}
