/** Every cause that is sought without installing anything. A new one is a file and a line here. */
import { callOrder } from "./call-order.js";
import { clock } from "./clock.js";
import { entropy } from "./entropy.js";
import type { Factor } from "./factor.js";
import { hashOrder } from "./hash-order.js";
import { leakedState } from "./leaked-state.js";
import { rng } from "./rng.js";
import { exceptionText, incompleteTrace, numberSpelling, type Shape } from "./shapes.js";
import { timezone } from "./timezone.js";

/** The first that brings a value back has it. A zone can pass for a time, and an order of calls for a position. */
export const FACTORS: Factor[] = [timezone, clock, entropy, callOrder, hashOrder, rng, leakedState];

/** For what no experiment accounts for. */
export const SHAPES: Shape[] = [numberSpelling, exceptionText, incompleteTrace];
