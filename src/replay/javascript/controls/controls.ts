/** The controls of one JavaScript thread: its global generator, its clock and its entropy. */
import type { Conditions, Operations, Read, Usage } from "../../../core/environment/protocol.js";
import { crypto, Module } from "../builtins.js";
import { patchClock } from "./clock.js";
import { patchEntropy } from "./entropy.js";
import { ReadLog } from "./reads.js";
import { Stream } from "./stream.js";

const nativeRandom = Math.random;
const { randomUUID: nativeUuid } = crypto;

export type ControlledConditions = Pick<Conditions, "seed" | "reseedEachStep" | "clock" | "entropySeed">;

let patched = false;
let active: Controls | undefined;

function random(): number {
  return active ? active.draw() : nativeRandom();
}

/** The patches stay for good, since modules keep what they imported. With no controls active they change nothing. */
function patchOnce(): void {
  if (patched) return;
  patched = true;
  Math.random = random;
  patchClock({ read: (api) => active?.readClock(api), note: (api) => active?.note("clock", api) });
  patchEntropy((api) => active?.drawEntropy(api));
  Module.syncBuiltinESMExports();
}

/** One run's positions in the generator, the clock and the entropy stream. They apply only while it is active. */
export class Controls {
  private seed: number | null;
  private reseedEachStep: boolean;
  /** Without a seed it starts from real entropy, as V8's does, and still has a position. */
  private generator: Stream;
  private entropy: Stream | undefined;
  /** The times of the next reads, in microseconds; the last one stays. Empty for the real clock. */
  private times: number[];
  private readonly log = new ReadLog();

  /** Each `phase` has its own entropy, so that a UUID drawn at import does not come again in the constructor. */
  constructor(conditions: ControlledConditions, phase: "import" | "run" = "run") {
    patchOnce();
    this.seed = conditions.seed;
    this.reseedEachStep = conditions.reseedEachStep;
    this.generator = new Stream(String(conditions.seed ?? nativeUuid()));
    this.entropy = conditions.entropySeed === null ? undefined : new Stream(`${phase}:${conditions.entropySeed}`);
    this.times = conditions.clock === null ? [] : [conditions.clock];
    // A seed overrides a generator that the environment put there, as it would override the environment's own seed.
    if (this.seed !== null) Math.random = random;
  }

  /** Puts these controls in force for the whole thread. Gives the function that puts the earlier ones back. */
  activate(): () => void {
    const earlier = active;
    active = this;
    return () => {
      active = earlier;
    };
  }

  beforeStep(): void {
    if (this.reseedEachStep) this.reseed();
  }

  set({ seed, reseedEachStep, clock, entropySeed }: Operations["set"]["request"]): void {
    if (seed !== undefined) {
      this.seed = seed;
      this.reseed();
    }
    this.reseedEachStep = reseedEachStep ?? this.reseedEachStep;
    if (clock) this.times = [...clock];
    if (entropySeed !== undefined) this.entropy = new Stream(`run:${entropySeed}`);
  }

  get position(): string {
    return this.generator.position;
  }

  /** What was drawn and read since the last call, and where the generator stands. */
  takeUsage(): Usage {
    const reads = this.log.take();
    return reads.length > 0 ? { reads, rng: this.position } : { rng: this.position };
  }

  /** Controls that go on from here without moving these, for an oracle or a look at the state. */
  copy(): Controls {
    const copy = new Controls({ seed: null, reseedEachStep: false, clock: null, entropySeed: null });
    copy.generator = this.generator.copy();
    copy.entropy = this.entropy?.copy();
    copy.times = [...this.times];
    return copy;
  }

  note(source: Read["source"], api: string): void {
    this.log.note(source, api);
  }

  draw(): number {
    this.note("rng", "Math.random");
    return this.generator.next();
  }

  readClock(api: string): number | undefined {
    this.note("clock", api);
    const time = this.times.length > 1 ? this.times.shift() : this.times[0];
    return time === undefined ? undefined : Math.floor(time / 1000);
  }

  drawEntropy(api: string): Stream | undefined {
    this.note("entropy", api);
    return this.entropy;
  }

  private reseed(): void {
    if (this.seed === null) return;
    this.generator = new Stream(String(this.seed));
    Math.random = random;
  }
}
