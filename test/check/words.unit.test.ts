import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { lineUp } from "../../src/analyses/check/line-up.js";
import { otherValue } from "../../src/analyses/check/other-values.js";
import { fits, isLoose, literal, unfitted, widened, widenedLines } from "../../src/analyses/check/varying.js";

const seeded = { seed: 20, numRuns: 300 };
const text = fc
  .array(fc.constantFrom("a", "ok", "1", "2.5", "-", " ", ",", "ORD-", "7f", "\n", ":"))
  .map((parts) => parts.join(""));

describe("words that vary", () => {
  it.each([
    ["took 0.013 s, fee 5", "took 1.2e-05 s, fee 5", "took ‹any number› s, fee 5"],
    ['{"id": "ORD-8f3a-11", "n": 1}', '{"id": "ORD-c9b2-40", "n": 1}', '{"id": "ORD-‹any word›", "n": 1}'],
    ["at 2026-01-02T10:00:01Z.", "at 2026-01-02T10:00:02Z.", "at ‹any word›."],
    ["found a, b. Done", "found a. Done", "found a‹any text›. Done"],
  ])("makes a pattern of %s and %s", (one, other, pattern) => {
    expect(widened(one, other)).toBe(pattern);
  });

  it("lets a gap take one word of its kind, and no more", () => {
    for (const other of ["took 1 s, fee 50", "took null s, fee 5", "took 1 2 s, fee 5", "took  s, fee 5"]) {
      expect(fits("took ‹any number› s, fee 5", other)).toBe(false);
    }
    expect(fits("ORD-‹any word›", "INV-8f3a")).toBe(false);
    expect(fits(literal("‹any word›"), "word")).toBe(false);
    expect(isLoose(widened("‹sha256:aa›", "‹sha256:bb›"))).toBe(true);
  });

  it("makes a pattern that fits every replay that it was made from", () => {
    const property = fc.property(fc.array(text, { minLength: 1, maxLength: 4 }), (texts) => {
      const pattern = texts.reduce(widened);
      return texts.every((each) => fits(pattern, each));
    });
    fc.assert(property, seeded);
  });

  it("pairs rows in any order, and counts them", () => {
    const patterns = widenedLines(["+ 11 ana", "+ 12 bo"], ["+ 21 bo", "+ 22 ana"]);
    expect(unfitted(patterns, ["+ 31 bo", "+ 32 ana"])).toEqual([[], []]);
    expect(unfitted(patterns, ["+ 31 bo", "+ 32 bo"])).toEqual([["+ ‹any number› ana"], ["+ 32 bo"]]);
  });
});

describe("lining up draws", () => {
  const draws = (sites: string[], primitive = "float") =>
    sites.map((site, at) => ({ phase: "1", primitive, site, value: String(at) }));
  const valuesOf = (olds: string[], news: string[]) =>
    lineUp(draws(olds), draws(news), new Map()).draws.flatMap(({ made, value }) => (made ? [value] : []));

  it("follows a line that moved, and leaves an extra draw without a value", () => {
    expect(valuesOf(["a", "b"], ["b", "new", "a"])).toEqual(["1", null, "0"]);
  });

  it("never gives two draws the same old one, nor leaves one out while an old one is free", () => {
    const sites = fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 12 });
    const property = fc.property(sites, sites, (olds, news) => {
      const given = valuesOf(olds, news).filter((value) => value !== null);
      return new Set(given).size === given.length && given.length === Math.min(olds.length, news.length);
    });
    fc.assert(property, seeded);
  });

  it("does not choose which of two dice is kept", () => {
    const ways = (primitive: string) =>
      lineUp(draws(["a", "a"], primitive), draws(["b"], primitive), new Map()).open.size;
    expect([ways("below:6"), ways("bytes:16")]).toEqual([0, 1]);
  });

  it("tries every face of an extra die", () => {
    const faces = Array.from({ length: 8 }, (_, round) => otherValue({ primitive: "below:6", value: "0" }, round, 3));
    expect(new Set(faces)).toEqual(new Set("012345"));
  });
});
