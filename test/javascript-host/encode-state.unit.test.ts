import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { rowsFingerprint } from "../../src/core/trace/canonical.js";
import { parseJson } from "../../src/core/trace/parse-json.js";
import { encodeState, Unencodable } from "../../src/replay/javascript/encode-state.js";
import { fromJson, toJson } from "../../src/replay/javascript/values.js";

const fingerprint = (value: unknown) => rowsFingerprint([parseJson(encodeState(value))]);

class Point {
  x = 1;
}
class Secret {
  #value: number;
  constructor(value: number) {
    this.#value = value;
  }
  get value() {
    return this.#value;
  }
}

test("values that look alike in JSON all differ", () => {
  const holey = new Array(1);
  const alike = [
    ...[null, undefined, Number.NaN, Infinity, -Infinity, 0, -0, 0n, "0", false, Object(0), "", "null"],
    ...[[], {}, new Map(), new Set(), [undefined], [null], holey, { x: undefined }, Object.assign([], { x: 1 })],
    ...[{ x: 1 }, new Point(), new Map([["x", 1]]), [["x", 1]], new Set([["x", 1]]), { [Symbol("x")]: 1 }],
    ...[new Date(0), new Date(0).toJSON(), new Date(Number.NaN), { $date: new Date(0).toJSON() }],
    ...[{ $bigint: "0" }, { $$bigint: "0" }, { $undefined: true }, [{ $hole: true }], { $map: [] }],
    ...[Buffer.from([1]), Uint8Array.of(1), Int8Array.of(1), Uint8Array.of(1).buffer, [1], { 0: 1 }],
    ...[new Error("a"), new Error("b"), new TypeError("a"), /a/, /a/g, new URL("x:a"), new URL("x:b")],
    ...[new Secret(1), new Secret(2)],
    ...[JSON.parse('{"__proto__": 1}'), "\ud800", "\ufffd", Object.assign(new Map(), { x: 1 })],
  ];
  expect(new Set(alike.map(fingerprint)).size).toBe(alike.length);
});

test("two values have one fingerprint exactly when they are equal", () => {
  const key = fc.constantFrom("a", "$set", "$$set", "$bigint");
  const values = [fc.constantFrom(0, -0, 1, 1n, "1", null, undefined, Number.NaN, new Date(1))];
  const anything = fc.anything({ key, values, maxDepth: 2, maxKeys: 2, withMap: true, withSet: true });
  fc.assert(
    fc.property(anything, anything, (left, right) => {
      expect(fingerprint(left) === fingerprint(right)).toBe(isDeepStrictEqual(left, right));
      expect(fingerprint(structuredClone(left))).toBe(fingerprint(left));
    }),
    { numRuns: 2000 },
  );
});

test("the order of a Map or a Set does not count, and that of a nested array does", () => {
  expect(fingerprint(new Set([1, 2]))).toBe(fingerprint(new Set([2, 1])));
  expect(fingerprint([1, 2])).not.toBe(fingerprint([2, 1]));
});

test("what cannot be seen whole is refused", () => {
  const circular = { next: {} };
  circular.next = circular;
  for (const value of [
    () => 1,
    Symbol(),
    circular,
    new Proxy({}, { get: () => 1 }),
    new WeakMap(),
    Promise.resolve(),
    [1].values(),
    new URLSearchParams("a"),
  ]) {
    expect(() => encodeState(value)).toThrow(Unencodable);
  }
});

test("an integer of any size goes to an environment and back unchanged", () => {
  fc.assert(fc.property(fc.bigInt(), (integer) => toJson(fromJson(`{"n":[${integer}]}`)) === `{"n":[${integer}]}`));
});
