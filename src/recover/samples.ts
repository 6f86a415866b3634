/** One attempt of a search: what it drew, and what it showed in place of each archived field. */
import type { Evidence } from "../core/environment/evidence.js";
import { type Alignment, align, type Field, Outline } from "../core/trace/alignment.js";
import { type DrawKey, drawsOf, type PlacedDraw, type Unit, unitValue } from "./draws.js";
import type { Levels } from "./levels.js";
import type { Move, Pace } from "./moves.js";
import type { ArchivedField, Target } from "./targets.js";

interface View extends Alignment {
  outline: Outline;
  nearness: number;
}

export class Sample {
  readonly draws: PlacedDraw[];
  /** The targets that it reached and did not give back, in order. */
  readonly misses: Set<Target>;
  private readonly byKey: Map<DrawKey, PlacedDraw>;
  private readonly texts: Map<Target, string | undefined>;
  private readonly views = new Map<Target, View>();

  constructor(
    readonly evidence: Evidence,
    targets: Target[],
    readonly move: Move,
    readonly pace: Pace,
    readonly levels: Levels,
  ) {
    this.draws = drawsOf(evidence);
    this.byKey = new Map(this.draws.map((draw) => [draw.key, draw]));
    this.texts = new Map(targets.map((target) => [target, target.textIn(evidence)]));
    const missed = [...this.texts].filter(([target, text]) => text !== undefined && !target.isMetBy(evidence, text));
    this.misses = new Set(missed.map(([target]) => target));
  }

  get isLevelled(): boolean {
    return this.move.units === "levels";
  }

  draw(key: DrawKey): PlacedDraw | undefined {
    return this.byKey.get(key);
  }

  valueOf(unit: Unit): string | undefined {
    const draw = this.byKey.get(unit.draw.key);
    return draw && unitValue(unit, draw.value);
  }

  textAt(target: Target): string | undefined {
    return this.texts.get(target);
  }

  view(target: Target): View {
    let view = this.views.get(target);
    if (!view) {
      const text = this.textAt(target) ?? "";
      const outline = text === target.outline.text ? target.outline : new Outline(text);
      const alignment = align(target.outline, outline);
      const shown = target.fields.filter((field) => alignment.twins[field.index]?.text === field.text).length;
      const nearness = shown / (1 + Math.max(target.fields.length, outline.fields.length));
      view = { ...alignment, outline, nearness };
      this.views.set(target, view);
    }
    return view;
  }

  /** The field that this attempt showed in place of an archived one. */
  twinOf({ target, index }: ArchivedField): Field | undefined {
    return this.view(target).twins[index];
  }

  shows(field: ArchivedField): boolean {
    return this.twinOf(field)?.text === field.text;
  }

  /** How near it came to a target, from 0 to 1. Only a target that it met scores 1. */
  score(target: Target): number {
    if (this.textAt(target) === undefined) return 0;
    if (!this.misses.has(target)) return 1;
    return this.view(target).nearness;
  }
}

/** The sample that came nearest, by the first of `targets` that tells them apart. Of equals it is the latest. */
export function nearest(samples: Sample[], targets: Target[]): Sample {
  return samples.reduce((best, sample) => {
    const telling = targets.find((target) => sample.score(target) !== best.score(target));
    return telling && sample.score(telling) < best.score(telling) ? best : sample;
  });
}
