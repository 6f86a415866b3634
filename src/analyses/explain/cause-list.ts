import type { Trace } from "../../core/trace/trace.js";
import type { Description } from "./causes/factor.js";
import type { TextDifference } from "./compare/difference.js";
import type { Expectation } from "./compare/expectations.js";
import type { Hunk, Piece } from "./compare/hunks.js";
import type { Cause, CauseName, Grade, Site } from "./findings.js";

const OF_THE_MACHINE: CauseName[] = ["object-address", "elapsed-time", "working-folder", "directory-order"];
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
  /** Those of the causes that only say why no search was made. */
  readonly unexamined = new Set<Cause>();
  /** Those that no experiment restored, but that renaming an id took out of the way. */
  readonly mended = new Set<Cause>();
  /** The cause of each hunk so far, by its table and its two values. */
  private readonly inTables = new Map<string, Cause>();

  constructor(
    private readonly trace: Trace,
    private readonly archived: boolean,
  ) {}

  add(name: CauseName, grade: Grade, description: Description, difference: TextDifference, hunks: Hunk[]): Cause {
    const { expectation, text } = difference;
    const [hunk] = hunks;
    // A shape of the machine's has no location, and is one cause wherever it shows.
    const isOneCause = description.where !== undefined || OF_THE_MACHINE.includes(name);
    const same = (other: Cause) =>
      isOneCause &&
      other.cause === name &&
      other.grade === grade &&
      other.where === description.where &&
      other.origin === description.origin;
    const known = this.causes.find(same);
    const example =
      hunk && !this.trace.restricted
        ? { archived: excerpt(expectation.expected, hunk.left), replayed: excerpt(text, hunk.right) }
        : undefined;
    const cause = known ?? { cause: name, grade, ...this.siteOf(expectation), ...description, downstream: [], example };
    if (known) this.addDownstream(known, expectation);
    else this.causes.push(cause);
    for (const each of hunks) this.inTables.set(this.keyOf(expectation, each), cause);
    return cause;
  }

  addDownstream(cause: Cause, expectation: Expectation): void {
    if (!this.covers(cause, expectation)) cause.downstream.push(this.siteOf(expectation));
  }

  blames(name: CauseName, expectation: Expectation): boolean {
    return this.causes.some((cause) => cause.cause === name && this.covers(cause, expectation));
  }

  /** Lists a table under earlier causes, if it differs only as it did at an earlier step. */
  addIfRepeated({ expectation, hunks }: TextDifference): boolean {
    const causes = hunks.flatMap((hunk) => this.inTables.get(this.keyOf(expectation, hunk)) ?? []);
    if (expectation.site.check !== "state" || causes.length < hunks.length) return false;
    for (const cause of causes) this.addDownstream(cause, expectation);
    return true;
  }

  addUnexamined(expectations: Expectation[], description: Description): void {
    const [site, ...downstream] = expectations.map((expectation) => this.siteOf(expectation));
    if (!site) return;
    const cause: Cause = { cause: "unexplained", grade: "resembles", ...site, ...description, downstream };
    this.causes.push(cause);
    this.unexamined.add(cause);
  }

  private covers(cause: Cause, expectation: Expectation): boolean {
    const site = this.siteOf(expectation);
    const isSite = ({ check, step, path }: Site) => check === site.check && step === site.step && path === site.path;
    return [cause, ...cause.downstream].some(isSite);
  }

  private siteOf({ site }: Expectation): Site {
    return this.archived ? site : { ...site, check: "repeatable", path: site.path ?? site.check };
  }

  private keyOf({ site }: Expectation, { left, right }: Hunk): string {
    return JSON.stringify([site.check, site.path, left.text, right.text]);
  }
}
