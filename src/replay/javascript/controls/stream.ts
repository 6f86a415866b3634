import type seedrandom from "seedrandom";
// The package's index would load six more generators.
import createGenerator from "seedrandom/seedrandom.js";

/** A seeded stream of numbers that knows its position. */
export class Stream {
  private generator: seedrandom.StatefulPRNG<seedrandom.State.Arc4> | undefined;
  private draws = 0;

  constructor(private readonly key: string) {}

  get position(): string {
    return `${this.key}+${this.draws}`;
  }

  next(): number {
    this.generator ??= createGenerator(this.key, { state: true });
    this.draws++;
    return this.generator();
  }

  fill(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at++) bytes[at] = this.next() * 256;
  }

  /** A stream that goes on from here without moving this one. */
  copy(): Stream {
    const copy = new Stream(this.key);
    copy.draws = this.draws;
    if (this.generator) copy.generator = createGenerator("", { state: this.generator.state() });
    return copy;
  }
}
