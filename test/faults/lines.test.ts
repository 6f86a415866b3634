import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, it } from "vitest";
import { linesOf } from "../../src/support/lines.js";
import { hasPython } from "../helpers/machine.js";
import { compareWire } from "./wire-oracle.js";

it("ends a line of JSON at LF alone, however its bytes arrive", async () => {
  const line = fc.string({ unit: fc.constantFrom("a", "\r", "\u2028", "\u2029", "\u{1f600}"), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), fc.boolean(), async (lines, size, ended) => {
      const bytes = Buffer.from(lines.join("\n") + (ended && lines.length > 0 ? "\n" : ""));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(await linesOf(Readable.from(chunks, { objectMode: false })).toArray()).toEqual(lines);
    }),
  );
});

it.skipIf(!hasPython)("reads the protocol's lines as the Python host does (needs Python)", () => {
  expect(compareWire(1500, 1)).toBeGreaterThan(500);
});
