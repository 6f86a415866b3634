/** What the solvers share while they work out the next tape from the attempts so far. */
import { type DrawKey, type DrawValues, type PlacedDraw, type Unit, unitsOf } from "./draws.js";
import type { Origin, Origins } from "./origins.js";
import type { Sample } from "./samples.js";
import type { ArchivedField, Target } from "./targets.js";

/** Some characters of an archived field. */
export interface Span {
  field: ArchivedField;
  start: number;
  end: number;
}

/** A solver's account of a span: it knows which draws make it, and how. */
interface Claim extends Span {
  /**
   * `fitted`: the next tape should give it. `seeking`: the solver is still trying. `impossible`: no legal value gives
   * it. `unlikely`: only a coincidence does, which is more likely to hide a bug than to have happened.
   */
  status: "fitted" | "seeking" | "impossible" | "unlikely";
}

/** Chance does not give a value of this many bits twice, so a second showing must come from the same draws. */
const UNREPEATABLE_BITS = 24;
/** Eight bytes, less the bits that a UUID keeps for its version. */
const UNIQUE_BITS = 58;

const ENOUGH_SAMPLES = 12;
const VARIED_SAMPLES = 4;

export class Round {
  /** The fields that some attempt showed otherwise, in the archive's order. */
  readonly fields: ArchivedField[];
  readonly latest: Sample;
  /** The draws that may be fitted, from all attempts, in the order of their steps. */
  readonly draws: PlacedDraw[];
  /** For a draw that is fitted in part: puts that part back into a new value. */
  readonly repairs = new Map<DrawKey, (value: string) => string | undefined>();
  readonly units: Unit[];
  private readonly held = new Set<string>();
  private readonly claims = new Map<ArchivedField, Claim[]>();

  /** `values` is the next tape, which the solvers change. */
  constructor(
    readonly samples: Sample[],
    readonly targets: Target[],
    readonly values: DrawValues,
    private readonly origins: Origins,
    isFree: (draw: PlacedDraw) => boolean,
  ) {
    this.latest = samples.at(-1) as Sample;
    const all = new Map<DrawKey, PlacedDraw>();
    for (const { draws } of samples.toReversed()) {
      for (const draw of draws) if (!all.has(draw.key)) all.set(draw.key, draw);
    }
    this.draws = [...all.values()].filter(isFree).sort((one, other) => one.step - other.step);
    this.units = this.draws.flatMap(unitsOf);
    // A listing shows again what earlier steps showed. Where every attempt did so too, it says nothing new.
    const seen = new Set<string>();
    const isNews = (field: ArchivedField) => {
      const story = [field, ...samples.map((sample) => sample.twinOf(field))].map((each) => each?.text).join("\n");
      return field.text.length < 8 || (!seen.has(story) && Boolean(seen.add(story)));
    };
    this.fields = targets
      .filter((target) => samples.some(({ misses }) => misses.has(target)))
      .flatMap(({ fields }) => fields.filter((field) => this.showing(field).some((sample) => !sample.shows(field))))
      .filter(isNews);
  }

  /** The attempts that showed something in a field's place, the latest first. */
  showing(field: ArchivedField): Sample[] {
    return this.samples.filter((sample) => sample.twinOf(field)).reverse();
  }

  /** A few of those, for a solver that gains little from more. The earliest are the ones that varied most. */
  someShowing(field: ArchivedField, isUseful = (_: Sample) => true): Sample[] {
    return this.showing(field)
      .filter(isUseful)
      .filter((_, at, all) => at < ENOUGH_SAMPLES / 2 || at >= all.length - ENOUGH_SAMPLES / 2);
  }

  twinsOf(field: ArchivedField): string[] {
    return this.showing(field).map((sample) => sample.twinOf(field)?.text ?? "");
  }

  claim(span: Span, status: Claim["status"]): void {
    this.claims.set(span.field, [...this.claimsOn(span.field), { ...span, status }]);
  }

  claimsOn(field: ArchivedField): Claim[] {
    return this.claims.get(field) ?? [];
  }

  has(field: ArchivedField, status: Claim["status"]): boolean {
    return this.claimsOn(field).some((claim) => claim.status === status);
  }

  isClaimed({ field, start, end }: Span): boolean {
    return this.claimsOn(field).some((claim) => claim.start < end && start < claim.end);
  }

  /** The fields of which some attempt showed a character otherwise that no solver has claimed. */
  openFields(): ArchivedField[] {
    return this.fields.filter((field) => {
      // What stayed the same while everything was varied comes from no draw.
      if (new Set(this.twinsOf(field)).size === 1 && this.showing(field).length >= VARIED_SAMPLES) return false;
      if (this.claimsOn(field).length === 0) return true;
      const open = [...field.text].flatMap((_, start) =>
        this.isClaimed({ field, start, end: start + 1 }) ? [] : [start],
      );
      return open.length > 0 && this.twinsOf(field).some((twin) => open.some((at) => twin[at] !== field.text[at]));
    });
  }

  get isSeeking(): boolean {
    return [...this.claims.values()].some((claims) => claims.some(({ status }) => status === "seeking"));
  }

  /** Whether another field has the span's text, of so many bits, from other draws. The span is then claimed. */
  repeats(span: Span, bits: number, origin: Origin): boolean {
    const { field, start, end } = span;
    if (bits < UNREPEATABLE_BITS || this.origins.admit(field.text.slice(start, end), field, origin)) return false;
    this.claim(span, bits >= UNIQUE_BITS ? "impossible" : "unlikely");
    return true;
  }

  /** Keeps a unit from other solvers, and from being varied. */
  hold(unitName: string): void {
    this.held.add(unitName);
  }

  isHeld(unitName: string): boolean {
    return this.held.has(unitName);
  }

  freeUnits(): Unit[] {
    return this.units.filter(({ name }) => !this.held.has(name));
  }
}
