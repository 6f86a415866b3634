/** Keeps two draws from being fitted to one long value, as when the archive shows an id twice and the code draws two. */
import type { DrawKey } from "./draws.js";
import type { ArchivedField } from "./targets.js";

/** Some symbols of a draw, as shares of its length from 0 to 1. A pool of bytes holds many ids. */
export interface Origin {
  key: DrawKey;
  from: number;
  to: number;
}

export const wholeOf = (key: DrawKey): Origin => ({ key, from: 0, to: 1 });

/** It lasts for a whole search, or one attempt could fit the first showing and another the second. */
export class Origins {
  private readonly known = new Map<ArchivedField, Map<string, Origin>>();

  /** Notes that `text` in `field` comes from `origin`, unless another field has it from elsewhere. */
  admit(text: string, field: ArchivedField, origin: Origin): boolean {
    const isElsewhere = ([theirs, { key, from, to }]: [string, Origin]) =>
      // Solvers cut a field in different places.
      (theirs.includes(text) || text.includes(theirs)) &&
      (key !== origin.key || to <= origin.from || origin.to <= from);
    for (const [other, origins] of this.known) if (other !== field && [...origins].some(isElsewhere)) return false;
    this.known.set(field, (this.known.get(field) ?? new Map()).set(text, origin));
    return true;
  }
}
