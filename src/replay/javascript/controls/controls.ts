/** The controls of one JavaScript thread: its global generator, its clock and its entropy. */
import type { Conditions, Operations, Read, Usage } from "../../../core/environment/protocol.js";
import { crypto, Module } from "../builtins.js";
import { patchClock } from "./clock.js";
import { type EntropySource, patchEntropy } from "./entropy.js";
import { ReadLog } from "./reads.js";
import { patchSqlite } from "./sqlite.js";
import { Stream } from "./stream.js";
import { type TapedCall, TapePlayer } from "./tape-player.js";

const nativeRandom = Math.random;
const nativeNow = Date.now;
const { randomUUID: nativeUuid } = crypto;

export type ControlledConditions = Pick<Conditions, "seed" | "reseedEachStep" | "clock" | "entropySeed" | "tape">;

let patched = false;
let active: Controls | undefined;
/** Once the environment has put a generator of its own in Math.random, its values were never free, so none is taped. */
let wasReplaced = false;

function random(): number {
  return active ? active.draw() : nativeRandom();
}

/** Whether `reclaimRandom` would change nothing. */
function isInPlace(): boolean {
  const { value, writable = false } = Object.getOwnPropertyDescriptor(Math, "random") ?? {};
  return value === random && writable;
}

function reclaimRandom(): void {
  wasReplaced ||= Math.random !== random;
  Math.random = random;
}

/** The patches stay for good, since modules keep what they imported. With no controls active they change nothing. */
function patchOnce(hasTape: boolean): void {
  if (patched) return;
  patched = true;
  Math.random = random;
  patchClock({ read: (api) => active?.readClock(api), note: (api) => active?.note("clock", api) });
  patchEntropy((api) => active?.drawEntropy(api));
  if (hasTape) {
    patchSqlite({
      draw: (api, bytes) => active?.drawApart(api, bytes),
      now: (api) => active?.readClock(api) ?? nativeNow(),
    });
  }
  Module.syncBuiltinESMExports();
}

/** One run's positions in the generator, the clock and the entropy stream. They apply only while it is active. */
export class Controls {
  private seed: number | null;
  private reseedEachStep: boolean;
  /** Without a seed it starts from real entropy, as V8's does, and still has a position. */
  private generator: Stream;
  private entropy: Stream | undefined;
  /** For SQLite, which only a tape controls, so that other draws stay as they are without one. */
  private entropyApart: Stream;
  /** The times of the next reads, in microseconds; the last one stays. Empty for the real clock. */
  private times: number[];
  private player: TapePlayer | undefined;
  private readonly log = new ReadLog();
  /** Copies share this with their original, so that it covers the oracle too. */
  private generatorUse = { touched: false };

  /** Each `phase` has its own entropy, so that a UUID drawn at import does not come again in the constructor. */
  constructor(conditions: ControlledConditions, phase: "import" | "run" = "run") {
    patchOnce(conditions.tape !== undefined);
    this.seed = conditions.seed;
    this.reseedEachStep = conditions.reseedEachStep;
    this.generator = new Stream(String(conditions.seed ?? nativeUuid()));
    this.entropy = conditions.entropySeed === null ? undefined : new Stream(`${phase}:${conditions.entropySeed}`);
    this.entropyApart = new Stream(`apart:${phase}:${conditions.entropySeed}`);
    this.player = conditions.tape && new TapePlayer(conditions.tape, phase === "import");
    this.times = conditions.clock === null ? [] : [conditions.clock];
    // A seed overrides a generator that the environment put there, as it would override the environment's own seed.
    if (this.seed !== null) reclaimRandom();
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
    this.generatorUse.touched ||= !isInPlace();
    this.player?.beginStep();
  }

  set({ seed, reseedEachStep, clock, entropySeed }: Operations["set"]["request"]): void {
    if (seed !== undefined) {
      this.seed = seed;
      this.reseed();
    }
    this.reseedEachStep = reseedEachStep ?? this.reseedEachStep;
    if (clock) {
      this.times = [...clock];
      this.player?.releaseClock();
    }
    if (entropySeed !== undefined) this.entropy = new Stream(`run:${entropySeed}`);
  }

  get position(): string {
    return this.generator.position;
  }

  /** Whether nothing has drawn from the seeded generator, seeded it again, or left another in its place. */
  get isGeneratorUntouched(): boolean {
    return this.seed !== null && !this.generatorUse.touched && !wasReplaced && isInPlace();
  }

  /** What was drawn and read since the last call, and where the generator stands. Ends the tape's phase. */
  takeUsage(): Usage {
    const reads = this.log.take();
    const draws = this.player?.endPhase();
    return { ...(reads.length > 0 && { reads }), rng: this.position, ...(draws && { draws }) };
  }

  /** Controls that go on from here without moving these, for an oracle or a look at the state. */
  copy(): Controls {
    const copy = new Controls({ seed: null, reseedEachStep: false, clock: null, entropySeed: null });
    copy.generator = this.generator.copy();
    copy.generatorUse = this.generatorUse;
    copy.entropy = this.entropy?.copy();
    copy.entropyApart = this.entropyApart.copy();
    copy.player = this.player?.stopped();
    copy.times = [...this.times];
    return copy;
  }

  note(source: Read["source"], api: string): void {
    this.log.note(source, api);
  }

  draw(): number {
    this.generatorUse.touched = true;
    this.note("rng", "Math.random");
    const pinned = this.generator.next();
    return wasReplaced ? pinned : (this.player?.call("rng", "Math.random")?.fraction(pinned) ?? pinned);
  }

  readClock(api: string): number | undefined {
    this.note("clock", api);
    const time = this.times.length > 1 ? this.times.shift() : this.times[0];
    if (!this.player) return time === undefined ? undefined : Math.floor(time / 1000);
    const pinned = BigInt(Math.floor(time ?? nativeNow() * 1000)) * 1000n;
    return Number(this.player.instant(api, pinned) / 1_000_000n);
  }

  drawEntropy(api: string): ReturnType<EntropySource> {
    this.note("entropy", api);
    return this.entropy && { stream: this.entropy, taped: this.player?.call("entropy", api) };
  }

  drawApart(api: string, bytes: Uint8Array): TapedCall | undefined {
    this.note("entropy", api);
    this.entropyApart.fill(bytes);
    return this.player?.call("entropy", api);
  }

  private reseed(): void {
    if (this.seed === null) return;
    this.generatorUse.touched = true;
    this.generator = new Stream(String(this.seed));
    reclaimRandom();
  }
}
