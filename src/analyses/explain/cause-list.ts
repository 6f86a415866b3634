import type { Trace } from "../../core/trace/trace.js";
import type { Account } from "./causes/factor.js";
import type { Difference, Spot } from "./compare/difference.js";
import type { Piece } from "./compare/hunks.js";
import type { Place } from "./compare/places.js";
import type { Cause, CauseName, Grade, Site } from "./findings.js";

const CONTEXT = 30;
const LONGEST_EXCERPT = 400;

/** Cuts only between words, since a report cannot recognise and redact half a secret. */
function excerpt(text: string, { start, end }: Piece): string {
  const [before, rest] = [
    text.slice(Math.max(0, start - CONTEXT), start),
    text.slice(start, Math.min(end + CONTEXT, start + LONGEST_EXCERPT)),
  ];
  const head = before.length < start ? `…${before.replace(/^[^\s",]*/, "")}` : before;
  return head + (start + rest.length < text.length ? `${rest.replace(/(?<=[\s",])[^\s",]*$/, "")}…` : rest);
}

/** The causes of one case, each once, in the order in which they were found. */
export class CauseList {
  readonly causes: Cause[] = [];
  /** The cause of each hunk so far, by its table and its two values. */
  private readonly inTables = new Map<string, Cause>();

  constructor(
    private readonly trace: Trace,
    private readonly archived: boolean,
  ) {}

  add(name: CauseName, grade: Grade, account: Account, difference: Difference, spots: Spot[]): Cause {
    const { place, text } = difference;
    const [spot] = spots;
    const hasLocation = account.where !== undefined;
    const same = (other: Cause) =>
      hasLocation &&
      other.cause === name &&
      other.grade === grade &&
      other.where === account.where &&
      other.origin === account.origin;
    const known = this.causes.find(same);
    const example =
      spot && !this.trace.restricted
        ? { archived: excerpt(place.expected, spot.left), replayed: excerpt(text, spot.right) }
        : undefined;
    const cause = known ?? { cause: name, grade, ...this.siteOf(place), ...account, downstream: [], example };
    if (known) this.addDownstream(known, place);
    else this.causes.push(cause);
    for (const each of spots) this.inTables.set(this.keyOf(place, each), cause);
    return cause;
  }

  addDownstream(cause: Cause, place: Place): void {
    if (!this.covers(cause, place)) cause.downstream.push(this.siteOf(place));
  }

  blames(name: CauseName, place: Place): boolean {
    return this.causes.some((cause) => cause.cause === name && this.covers(cause, place));
  }

  /** Lists a table under earlier causes, if it differs only as it did at an earlier step. */
  addIfRepeated({ place, spots }: Difference): boolean {
    const causes = spots.flatMap((spot) => this.inTables.get(this.keyOf(place, spot)) ?? []);
    if (place.site.check !== "state" || causes.length < spots.length) return false;
    for (const cause of causes) this.addDownstream(cause, place);
    return true;
  }

  addUnexamined(places: Place[], account: Account): void {
    const [site, ...downstream] = places.map((place) => this.siteOf(place));
    if (site) this.causes.push({ cause: "unexplained", grade: "resembles", ...site, ...account, downstream });
  }

  private covers(cause: Cause, place: Place): boolean {
    const site = this.siteOf(place);
    const isSite = ({ check, step, path }: Site) => check === site.check && step === site.step && path === site.path;
    return [cause, ...cause.downstream].some(isSite);
  }

  private siteOf({ site }: Place): Site {
    return this.archived ? site : { ...site, check: "repeatable", path: site.path ?? site.check };
  }

  private keyOf({ site }: Place, { left, right }: Spot): string {
    return JSON.stringify([site.check, site.path, left.text, right.text]);
  }
}

/** One change of version, or one read, that shows in several places is one cause. */
export function withoutRepeats(causes: Cause[]): Cause[] {
  const isSame = (one: Cause, other: Cause) =>
    one.cause === other.cause && one.where === other.where && one.origin === other.origin;
  return causes.filter((cause, index) => {
    const mayRepeat = cause.restoredBy || (cause.check === "repeatable" && cause.cause !== "unexplained");
    const first = mayRepeat ? causes.slice(0, index).find((other) => isSame(other, cause)) : undefined;
    first?.downstream.push({ check: cause.check, step: cause.step, path: cause.path }, ...cause.downstream);
    return !first;
  });
}
