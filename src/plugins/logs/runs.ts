/** What the readers of general logs share. */

import {
  type ArchiveFile,
  InputError,
  type Message,
  NO_CALLS_LOGGED,
  type Paired,
  type ReadItem,
  type Step,
  type Trace,
} from "../../plugin.js";
import { type LoggedStep, seenThroughHarness } from "./harnesses.js";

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

export interface Run
  extends Paired,
    Partial<Pick<Trace, "family" | "task" | "settings" | "archived" | "annotations">>,
    Pick<Trace, "conversation" | "model" | "tools"> {
  steps: LoggedStep[];
  /** The log's own name for the run, or its position in the file. */
  id: string;
  /** Why the log is known to lack some of the run's calls. */
  gap?: string | undefined;
  /** How many steps come before that gap. Without it, the calls may be missing from the very start. */
  gapAfter?: number | undefined;
}

export const NO_ARGUMENTS = "its arguments were not captured";

export const UNREAD_FORM = "the log holds it in a form that samerun does not read";

/** @param sign What shows a call in it, such as the type of a block. */
export function unknownDialect(sign = "?"): InputError {
  return new InputError(
    `its calls are in a dialect that samerun does not read (${JSON.stringify(sign)}). ` +
      'Write them as {"id", "calls": [{"tool", "arguments", "output"}]}, or add a format with --plugin',
  );
}

/** The conversation without the calls that are left out. */
function renumbered(conversation: Message[], steps: LoggedStep[]): Message[] {
  let count = 0;
  return conversation.flatMap(({ calls = [], ...message }) => {
    const kept = calls.filter(({ step }) => steps[step - 1]?.leftOut === undefined).map(() => ({ step: ++count }));
    if (kept.length > 0) return [{ ...message, calls: kept }];
    return message.text === undefined ? [] : [message];
  });
}

/** Turns one file's runs into traces, and keeps count of what the user should be warned about. */
export class RunBuilder {
  private readonly leftOut = new Map<string, number>();
  private runs = 0;
  private withoutCalls = 0;

  /** @param hasHarness False where results are known to be the tools' own, as on the wire of an MCP server. */
  constructor(
    private readonly file: ArchiveFile,
    private readonly hasHarness = true,
  ) {}

  /** @param what A singular noun phrase, such as `item of unknown type "x"`. */
  leaveOut(what: string, count = 1): void {
    if (count > 0) this.leftOut.set(what, (this.leftOut.get(what) ?? 0) + count);
  }

  /** Throws if the run's calls are all of an unknown dialect. */
  trace({ id, steps: logged, orphans, orphanAfter = 0, gap, gapAfter = 0, conversation, ...declared }: Run): ReadItem {
    if (logged.length > 0 && logged.every(({ skip }) => skip === UNREAD_FORM))
      throw unknownDialect(logged[0]?.action.tool);
    const seen = this.hasHarness ? logged.map(seenThroughHarness) : logged;
    const steps = this.withoutLeftOut(seen);
    this.runs++;
    if (steps.length === 0) this.withoutCalls++;
    this.leaveOut("result without a call", orphans);
    const incomplete =
      gap ?? (orphans > 0 ? `the log has ${orphans} result${orphans === 1 ? "" : "s"} without a call` : undefined);
    const stepsUnknown = incomplete ?? (steps.length === 0 ? NO_CALLS_LOGGED : undefined);
    const beforeGap = Math.min(gap ? gapAfter : seen.length, orphans > 0 ? orphanAfter : seen.length);
    const known = seen.slice(0, beforeGap).filter(({ leftOut }) => leftOut === undefined).length;
    const { stem, source } = this.file;
    const defaults = { id: `${stem}/${id}`, source, family: stem, task: "{}", settings: {}, archived: {} };
    return {
      trace: {
        ...defaults,
        ...declared,
        steps,
        ...(conversation && { conversation: renumbered(conversation, seen) }),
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

  private withoutLeftOut(steps: LoggedStep[]): Step[] {
    return steps.flatMap(({ leftOut, ...step }) => {
      if (leftOut !== undefined) this.leaveOut(leftOut);
      return leftOut === undefined ? step : [];
    });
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
