import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { estimate, ratio } from "../../src/studies/shared/statistics.js";
import { cellText } from "../../src/studies/shared/study-report.js";

const flags = (yes: number, all: number) => Array.from({ length: all }, (_, index) => index < yes);

describe("estimates", () => {
  test("an empty denominator is undefined, and a zero numerator is 0%", () => {
    expect(cellText(ratio(0, 0), "percent")).toBe("undefined (0/0)");
    expect(cellText(ratio(3, 0), "times")).toBe("undefined (3/0)");
    expect(cellText(ratio(0, 4), "percent")).toBe("0.0% (0/4)");
    expect(estimate([], Number)).toEqual({ numerator: 0, denominator: 0 });
  });

  test("the interval of a rate has the binomial distribution's quantiles", () => {
    const { value, interval = [] } = estimate(flags(30, 100), Boolean);
    expect(value).toBe(0.3);
    expect(Math.abs((interval[0] ?? 0) - 0.21)).toBeLessThan(0.011);
    expect(Math.abs((interval[1] ?? 0) - 0.39)).toBeLessThan(0.011);
  });

  test("copies inside a cluster do not narrow it", () => {
    const copies = flags(6, 20).flatMap((flag, task) => Array.from({ length: 5 }, () => ({ flag, task: `${task}` })));
    const clustered = estimate(copies, ({ flag }) => flag, undefined, { cluster: ({ task }) => task });
    expect(clustered.interval).toEqual(estimate(flags(6, 20), Boolean).interval);
    expect(estimate(copies, ({ flag }) => flag).interval?.[0]).toBeGreaterThan(clustered.interval?.[0] ?? 1);
  });

  test("a ratio is resampled in pairs", () => {
    expect(estimate([1, 5, 20, 2], (wrong) => 3 * wrong, Number).interval).toEqual([3, 3]);
  });

  test("there is no interval from one unit, or where many draws have no value", () => {
    expect(estimate([true], Boolean).interval).toBeUndefined();
    expect(estimate(flags(1, 20), Boolean, Boolean)).toEqual({ numerator: 1, denominator: 1, value: 1 });
  });

  test("it depends on the seed, and not on the order of the units", () => {
    const amounts = Array.from({ length: 30 }, (_, index) => Math.sqrt(index));
    expect(estimate(amounts, Number, undefined, { seed: 1 })).not.toEqual(estimate(amounts, Number));
    fc.assert(
      fc.property(fc.array(fc.nat(9)), (units) => {
        const of = (some: number[]) => estimate(some, Number, (unit) => unit % 3, { draws: 50 });
        expect(of(units.toReversed())).toEqual(of(units));
      }),
    );
  });
});
