import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { incompleteTrace } from "../../src/analyses/explain/causes/shapes.js";
import { TextDifference } from "../../src/analyses/explain/compare/difference.js";
import { expectedOutput, unmetByReplay } from "../../src/analyses/explain/compare/expectations.js";
import { finderOf, finderOfSpans, hunksOf, overlap } from "../../src/analyses/explain/compare/hunks.js";
import { findBoundary } from "../../src/analyses/explain/versions/bisect.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const pairs = (left: string, right: string) => hunksOf(left, right).map((hunk) => [hunk.left.text, hunk.right.text]);

describe("hunks", () => {
  it("turn the left text into the right one", () => {
    const text = fc
      .array(fc.constantFrom("a", "12", "é", " ", ",", '"', "-", ":", "10:00", "+02:00", "😀"))
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(text, text, (left, right) => {
        const patched = hunksOf(left, right).reduceRight(
          (all, hunk) => all.slice(0, hunk.left.start) + hunk.right.text + all.slice(hunk.left.end),
          left,
        );
        expect(patched).toBe(right);
      }),
    );
  });

  it("keep a time, its offset and a price apart", () => {
    expect(pairs("[2024-05-15T10:00:00-05:00,9.5]", "[2025-01-01T11:00:00+00:00,9.9]")).toEqual([
      ["2024-05-15T10:00:00", "2025-01-01T11:00:00"],
      ["-05:00", "+00:00"],
      ["9.5", "9.9"],
    ]);
  });

  it("take a rewritten text for one hunk, however long", () => {
    const words = (stem: string, count: number) => Array.from({ length: count }, (_, at) => stem + at).join(" ");
    expect(hunksOf(words("a", 20_000), words("b", 30_000))).toHaveLength(1);
  });
});

describe("a finder", () => {
  it("gives exactly the spans that overlap, be they empty, nested or out of order", () => {
    const span = fc.tuple(fc.nat(20), fc.nat(6)).map(([start, length]) => ({ start, end: start + length }));
    fc.assert(
      fc.property(fc.array(span), span, (spans, asked) => {
        const expected = spans.filter((each) => overlap(each, asked)).sort((one, other) => one.start - other.start);
        expect(finderOfSpans(spans)(asked)).toEqual(expected);
      }),
      { numRuns: 1000 },
    );
  });

  it("looks at few spans of many", () => {
    let looks = 0;
    const spans = Array.from({ length: 10_000 }, (_, at) => ({ start: 3 * at, end: 3 * at + 2 }));
    const spansAt = finderOf(spans, (span) => {
      looks++;
      return span;
    });
    looks = 0;
    expect(spansAt({ start: 15_000, end: 15_004 })).toEqual(spans.slice(5000, 5002));
    expect(looks).toBeLessThan(30);
  });
});

describe("places", () => {
  it("show only the changed row of a table whose rows moved", () => {
    const rows = (json: string) => ({ t: { form: "rows" as const, json } });
    const trace = traceOf([], { archived: { states: [{ after: 0, tables: rows('[{"a":1},{"a":2},{"a":3}]') }] } });
    const evidence = evidenceOf([], { snapshots: [{ after: 0, tables: rows('[{"a":3},{"a":1},{"a":7}]') }] });
    const [expectation] = unmetByReplay(trace, [evidence], new Set(["state"]));
    expect(pairs(expectation?.expected ?? "", expectation?.observe(evidence) ?? "")).toEqual([["2", "7"]]);
  });
});

describe("an incomplete trace", () => {
  it("is suspected only where the archive is known to lack something", () => {
    const evidence = evidenceOf(["1 left"]);
    const difference = new TextDifference(expectedOutput(1, "2 left"), { setup: evidence, evidence, answers: {} });
    const find = (more = {}) =>
      incompleteTrace.find({ trace: traceOf(["2 left"], more) }, difference, difference.hunks);
    expect(find({ incomplete: "it was retried" })?.description.detail).toContain("it was retried");
    expect(find()).toBeUndefined();
    expect(find({ incomplete: "it was cut later", stepsUnknown: "it was cut later" })).toBeUndefined();
  });
});

describe("the search of versions", () => {
  /** G restores, b does not, x cannot be run, and C is the current one. */
  async function search(history: string, more = {}) {
    const tried: number[] = [];
    const line = {
      length: history.length,
      current: { index: history.indexOf("C"), seen: "b" },
      mostTries: 64,
      thorough: true,
      ...more,
    };
    const boundary = await findBoundary(line, async (index) => {
      tried.push(index);
      return history[index] === "x" ? undefined : { restores: history[index] === "G", seen: history[index] ?? "" };
    });
    return { boundary, tried };
  }

  it("finds a boundary in any history that has one, and claims only what it tried", async () => {
    const side = fc
      .array(fc.constantFrom("G", "b", "b", "b", "x"), { maxLength: 25, size: "max" })
      .map((each) => each.join(""));
    await fc.assert(
      fc.asyncProperty(side, side, async (older, newer) => {
        const history = `${older}C${newer}`;
        const { boundary, tried } = await search(history);
        expect(new Set(tried).size).toBe(tried.length);
        expect(boundary !== undefined).toBe(history.includes("G"));
        if (!boundary) return;
        const { good, bad, restoring } = boundary;
        expect(history.slice(Math.min(good, bad), Math.max(good, bad) + 1)).toMatch(/^(Gx*[bC]|[bC]x*G)$/);
        expect(restoring).toEqual(expect.arrayContaining([good]));
        for (const index of restoring) expect([history[index], tried.includes(index)]).toEqual(["G", true]);
      }),
    );
  });

  it("looks only among the versions of a run's time, and past an oldest one that cannot be run", async () => {
    const dated = { among: [0, 8], thorough: false };
    expect((await search(`${"b".repeat(30)}C`, dated)).tried).toEqual([8, 0]);
    expect((await search(`xxGGGG${"b".repeat(30)}C`, dated)).boundary).toMatchObject({ good: 5, bad: 6 });
  });

  it("first tries the versions at which another value changed", async () => {
    const { tried } = await search(`${"G".repeat(20)}${"b".repeat(30)}C`, { hints: [3], likely: [19, 20] });
    expect(tried).toEqual([3, 19, 20]);
  });

  it("needs few tries in a long history", async () => {
    const { boundary, tried } = await search(`${"G".repeat(700)}${"b".repeat(300)}C`);
    expect(boundary).toMatchObject({ good: 699, bad: 700 });
    expect(tried.length).toBeLessThan(25);
  });
});
