/** Plays the tape of control R, and lists the draws of each phase. */
import {
  type Draw,
  IMPORT_PHASE,
  MOST_DRAWS_IN_A_PHASE,
  type Primitive,
  type Tape,
} from "../../../core/environment/tape.js";
import { tapedCaller } from "./reads.js";

const WHOLE_NUMBER = /^(?:0|[1-9]\d*)$/;
const DECIMAL = /^\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const HEX = /^[0-9a-f]*$/;
const MOST_BYTES = 65536;
const END_OF_TIME = 2n ** 63n;

const isBelow = (limit: bigint) => (text: string) => WHOLE_NUMBER.test(text) && BigInt(text) < limit;

class Phase {
  readonly draws: Draw[] = [];
  private readonly counts = new Map<Primitive, number>();

  constructor(private readonly values: Tape["phases"][string] = {}) {}

  get isFull(): boolean {
    return this.draws.length >= MOST_DRAWS_IN_A_PHASE;
  }

  /** The tape's next value for `primitive`, if it has one that is legal. */
  next(primitive: Primitive, isLegal: (text: string) => boolean): string | undefined {
    const position = this.counts.get(primitive) ?? 0;
    this.counts.set(primitive, position + 1);
    const text = this.values[primitive]?.[position];
    return typeof text === "string" && isLegal(text) ? text : undefined;
  }
}

/**
 * A call that the environment made, whose draws come from the tape. Each method takes the pinned value, which is
 * always drawn, so that a taped draw never shifts what a later one gives by default.
 */
export class TapedCall {
  constructor(
    private readonly phase: Phase,
    private readonly origin: Pick<Draw, "source" | "api" | "where">,
  ) {}

  get isFull(): boolean {
    return this.phase.isFull;
  }

  below(limit: bigint, pinned: bigint, options?: string[]): bigint {
    return BigInt(this.draw(`below:${limit}`, String(pinned), isBelow(limit), options));
  }

  fraction(pinned: number): number {
    return Number(this.draw("float", String(pinned), (text) => DECIMAL.test(text) && Number(text) < 1));
  }

  /** Overwrites the pinned bytes. */
  fill(bytes: Uint8Array): void {
    if (bytes.length > MOST_BYTES) return;
    const pinned = Buffer.from(bytes).toString("hex");
    const isLegal = (text: string) => text.length === pinned.length && HEX.test(text);
    bytes.set(Buffer.from(this.draw(`bytes:${bytes.length}`, pinned, isLegal), "hex"));
  }

  /** Gives the taped time alone, since only that one stays for later reads. */
  instant(pinned: bigint): bigint | undefined {
    const taped = this.phase.next("time", isBelow(END_OF_TIME));
    this.phase.draws.push({ primitive: "time", value: taped ?? String(pinned), ...this.origin });
    return taped === undefined ? undefined : BigInt(taped);
  }

  private draw(primitive: Primitive, pinned: string, isLegal: (text: string) => boolean, options?: string[]): string {
    if (this.isFull) return pinned;
    const value = this.phase.next(primitive, isLegal) ?? pinned;
    this.phase.draws.push({ primitive, value, ...this.origin, ...(options && { options }) });
    return value;
  }
}

/** Where this thread's import left the clock. */
let timeAfterImport: bigint | undefined;

/** Nothing is taped between the end of one phase and the beginning of the next. */
export class TapePlayer {
  private phase: Phase | undefined;
  private steps = 0;
  private lastTime = timeAfterImport;

  /** Begins with the import or the constructor. */
  constructor(
    private readonly tape: Tape,
    private readonly isImport: boolean,
  ) {
    this.phase = new Phase(tape.phases[isImport ? IMPORT_PHASE : "0"]);
  }

  beginStep(): void {
    this.phase = new Phase(this.tape.phases[String(++this.steps)]);
  }

  /** The phase's draws, if one was being played. */
  endPhase(): Draw[] | undefined {
    const draws = this.phase?.draws;
    this.phase = undefined;
    if (this.isImport) timeAfterImport = this.lastTime;
    return draws;
  }

  /** The present call, unless it is not taped: outside a phase, or in the import of an installed package. */
  call(source: Draw["source"], api: string): TapedCall | undefined {
    if (!this.phase || this.phase.isFull) return undefined;
    const where = tapedCaller();
    return where === undefined ? undefined : new TapedCall(this.phase, { source, api, where });
  }

  /** In nanoseconds. A read that is not taped, such as the oracle's, still sees where the tape left the clock. */
  instant(api: string, pinned: bigint): bigint {
    this.lastTime = this.call("clock", api)?.instant(this.lastTime ?? pinned) ?? this.lastTime;
    return this.lastTime ?? pinned;
  }

  releaseClock(): void {
    this.lastTime = undefined;
  }

  /** A player with the same clock, and nothing to play. */
  stopped(): TapePlayer {
    const copy = new TapePlayer(this.tape, false);
    copy.phase = undefined;
    copy.lastTime = this.lastTime;
    return copy;
  }
}
