import fc from "fast-check";
import { expect, it } from "vitest";
import { compareWire } from "../faults/wire-oracle.js";
import { compareWithPython, mangledJsonTexts } from "../trace/python-oracle.js";

const SEEDS = Array.from({ length: 10 }, (_, index) => 1000 + index);

it.each(SEEDS)("accepts, refuses and reads 30,000 JSON texts as Python does, with seed %i", (seed) => {
  expect(compareWithPython(fc.sample(mangledJsonTexts, { numRuns: 30_000, seed }))).toEqual([]);
});

it.each(SEEDS)("reads 10,000 lines of the protocol as the Python host does, with seed %i", (seed) => {
  expect(compareWire(10_000, seed)).toBeGreaterThan(3000);
});
