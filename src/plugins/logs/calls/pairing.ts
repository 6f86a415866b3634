import type { ArchivedOutput, Step } from "../../../core/trace/trace.js";
import { groupBy } from "../../../support/group-by.js";
import type { CallEvent, LogEvent, ResultEvent } from "./events.js";
import { ListsByKey } from "./lists-by-key.js";
import { NO_RESULT } from "./output.js";

interface Call extends CallEvent {
  turn: number;
  output?: ArchivedOutput;
}

/** Of calls that share an id and were passed over. It keeps pairing linear; a result for one beyond it has no call. */
const MOST_KEPT_WAITING = 256;

export interface Paired {
  steps: Step[];
  /** Results of calls that the log does not hold. */
  orphans: number;
}

/** Takes from `waiting` the unanswered calls of its latest turns: whole turns, until there are `count` calls. */
function takeLatest(waiting: Call[], count: number): Call[] {
  const taken: Call[] = [];
  for (let last = waiting.at(-1); last; last = waiting.at(-1)) {
    if (taken.length >= count && last.turn !== taken.at(-1)?.turn) break;
    waiting.pop();
    if (!last.output) taken.push(last);
  }
  return taken;
}

/**
 * Answers the latest calls in `waiting`, by tool name where results have one and otherwise in order, so that a call
 * left unanswered long ago does not shift every later result. Returns the results that found no call.
 */
function answer(waiting: Call[], results: ResultEvent[]): ResultEvent[] {
  const newestFirst = takeLatest(waiting, results.length);
  const byTool = groupBy(newestFirst, (call) => call.tool);
  const unnamed: ResultEvent[] = [];
  for (const result of results) {
    const call = result.tool === undefined ? undefined : byTool.get(result.tool)?.pop();
    if (call) call.output = result.output;
    else unnamed.push(result);
  }
  const open = newestFirst.filter((call) => !call.output).reverse();
  for (const [index, call] of open.entries()) call.output = unnamed[index]?.output;
  for (const call of open.slice(unnamed.length, unnamed.length + MOST_KEPT_WAITING)) waiting.push(call);
  return unnamed.slice(open.length);
}

class Pairing {
  private readonly calls: Call[] = [];
  private readonly waiting: Call[] = [];
  private readonly waitingById = new ListsByKey<Call>();
  private readonly strays: ResultEvent[] = [];
  private results: ResultEvent[] = [];
  private turn = -1;
  private inTurn = false;

  add(event: LogEvent): void {
    if (event.kind === "call") {
      this.settle();
      if (event.opensTurn || !this.inTurn) this.turn++;
      const call = { ...event, turn: this.turn };
      this.calls.push(call);
      this.waiting.push(call);
      this.waitingById.add(call.id, call);
    } else if (event.kind === "result") {
      this.results.push(event);
    }
    this.inTurn = event.kind === "call";
  }

  finish(): Paired {
    this.settle();
    const callsById = groupBy(this.calls, (call) => call.id);
    let orphans = 0;
    for (const { id, output } of this.strays) {
      const [call, ...others] = id ? (callsById.get(id)?.slice(0, 2) ?? []) : [];
      if (!call || others.length > 0) orphans++;
      // It was written before its call, or written twice.
      else if (!call.output) call.output = output;
      else if (JSON.stringify(call.output) !== JSON.stringify(output)) {
        call.output = { unknown: "the log has two different results for this call" };
      }
    }
    const steps = this.calls.map(
      ({ tool, arguments: json, output, turn, skip }): Step => ({
        action: { kind: "call", tool, arguments: json },
        output: output ?? NO_RESULT,
        turn,
        ...(skip && { skip }),
      }),
    );
    return { steps, orphans };
  }

  /** Pairs the results since the last call: by id, and then by position where one side has no id. */
  private settle(): void {
    if (this.results.length === 0) return;
    const byId = groupBy(this.results, (result) => result.id);
    const blank = byId.get("") ?? [];
    byId.delete("");
    const unmatched = [...byId].flatMap(([id, results]) => answer(this.waitingById.get(id) ?? [], results));
    const repeats = unmatched.filter((result) => this.waitingById.has(result.id));
    const unknownIds = unmatched.filter((result) => !this.waitingById.has(result.id));
    const strays = [...repeats, ...answer(this.waiting, blank), ...answer(this.waitingById.get("") ?? [], unknownIds)];
    for (const stray of strays) this.strays.push(stray);
    this.results = [];
  }
}

/** The steps of a run, in the order in which the calls were issued, each with its own result. */
export function pairCalls(events: Iterable<LogEvent>): Paired {
  const pairing = new Pairing();
  for (const event of events) pairing.add(event);
  return pairing.finish();
}
