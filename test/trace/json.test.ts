import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { canonicalJson, rowsFingerprint } from "../../src/core/trace/canonical.js";
import { type Json, stringifyJson } from "../../src/core/trace/json.js";
import { parseJson, tryParseJson } from "../../src/core/trace/parse-json.js";
import { hasPython } from "../helpers/machine.js";
import { compareWithPython, jsonTexts, mangledJsonTexts } from "./python-oracle.js";

describe("lossless JSON", () => {
  it.each([
    '{"2":1,"1":2,"a":3,"0":4}',
    "[25,25.0,1e3,-0,-0.0,12345678901234567890,0.30000000000000004,1E+400]",
    "[NaN,Infinity,-Infinity]",
    '{"__proto__":{"polluted":true},"constructor":1}',
    '"\\ud800"',
  ])("writes %s back as it was", (text) => {
    expect(stringifyJson(parseJson(text))).toBe(text);
    expect({}).not.toHaveProperty("polluted");
  });

  it("writes any compact text back as it was", () => {
    fc.assert(fc.property(jsonTexts, (text) => stringifyJson(parseJson(text)) === text));
  });

  it("gives the line and column of an error", () => {
    const failure = () => parseJson('{\n  "a": [1,\n  2 3]}');
    expect(failure).toThrow(expect.objectContaining({ place: { line: 3, column: 5 } }));
    expect(() => parseJson('{"a": "unfinished')).toThrow(/truncated/);
  });

  it("refuses nesting past the limit, and no sooner", () => {
    const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
    expect(tryParseJson(nested(400))).toBeDefined();
    expect(() => parseJson(nested(1e6))).toThrow(/limit of 400/);
  });

  it.skipIf(!hasPython)("accepts, refuses and reads what Python's json does (needs Python)", () => {
    expect(compareWithPython(fc.sample(mangledJsonTexts, 3000))).toEqual([]);
  });
});

describe("canonical values", () => {
  const same = (left: string, right: string, rule: "typed" | "decimal") =>
    canonicalJson(parseJson(left), rule) === canonicalJson(parseJson(right), rule);

  it.each([
    ["25", "25.0", false, true],
    ["25.0", "2.50e1", true, true],
    ["1e-07", "1e-7", true, true],
    ["0.0", "-0.0", false, true],
    ["9007199254740993", "9007199254740992", false, false],
    ["0.1", "0.10000000000000001", false, false],
    ["100", "1", false, false],
    ["25", '"25"', false, false],
    ["1", "true", false, false],
    ['{"a":1,"b":2}', '{"b":2,"a":1}', true, true],
    ["[1,2]", "[2,1]", false, false],
  ])("%s and %s: the same typed value is %s, the same decimal %s", (left, right, typed, decimal) => {
    expect([same(left, right, "typed"), same(left, right, "decimal")]).toEqual([typed, decimal]);
  });

  it("fingerprints rows whatever their order, counting duplicates", () => {
    const rows = fc.array(jsonTexts.map(parseJson), { minLength: 1 });
    fc.assert(
      fc.property(rows, (table) => {
        expect(rowsFingerprint(table.toReversed())).toBe(rowsFingerprint(table));
        expect(rowsFingerprint([...table, table[0] as Json])).not.toBe(rowsFingerprint(table));
      }),
    );
  });

  it("keeps the fingerprint that stored traces hold", () => {
    const rows = parseJson('[{"b":25.0,"a":25},["x",null]]') as Json[];
    expect(rowsFingerprint(rows)).toBe("39f3eac31fccd8fec11452c9ec535575d2902cc3bba038bf280c2535a558b38c");
  });
});
