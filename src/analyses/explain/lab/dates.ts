import { parseTime } from "../../../core/trace/time.js";
import type { Trace } from "../../../core/trace/trace.js";
import { ListsByKey } from "../../../support/group-by.js";

const archiveOf = ({ archive, source }: Trace) => archive ?? source;

/** When runs were made, as far as their archive shows it. Times are in microseconds. */
export class Dates {
  private readonly seen = new ListsByKey<number>();

  /** Notes a time that a run printed, and that was shown to come from the clock. */
  note(trace: Trace, time: number): void {
    this.seen.add(archiveOf(trace), time);
  }

  /** From the log's own timestamps, or else the middle one of its archive's times, since a few are due dates. */
  dayOf(trace: Trace): string | undefined {
    const logged = trace.steps.flatMap(({ loggedAt }) => loggedAt?.issued ?? loggedAt?.answered ?? []).at(-1);
    const times = this.seen.get(archiveOf(trace))?.toSorted((one, other) => one - other) ?? [];
    const time = (logged === undefined ? undefined : parseTime(logged)) ?? times[times.length >> 1];
    return time === undefined ? undefined : new Date(time / 1000).toISOString().slice(0, 10);
  }
}
