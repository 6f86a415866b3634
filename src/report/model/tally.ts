import { compareText } from "../../support/text.js";

export interface Tallied {
  text: string;
  count: number;
  /** The id of the first case that had it. */
  example: string;
}

/** Counts texts. */
export class Tally {
  private readonly entries = new Map<string, Tallied>();

  add(text: string, id: string): void {
    const entry = this.entries.get(text) ?? { text, count: 0, example: id };
    entry.count++;
    this.entries.set(text, entry);
  }

  /** Commonest first. */
  list(): Tallied[] {
    return [...this.entries.values()].sort((a, b) => b.count - a.count || compareText(a.text, b.text));
  }
}
