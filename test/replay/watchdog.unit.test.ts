import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { Watchdog } from "../../src/replay/limits.js";

describe("the watchdog", () => {
  let now = 0;
  let breaches: string[];
  let watchdog: Watchdog;

  function pass(seconds: number): void {
    for (let tick = 0; tick < seconds * 10; tick++) {
      now += 100;
      vi.advanceTimersByTime(100);
    }
  }

  beforeEach(() => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "setImmediate"] });
    vi.spyOn(performance, "now").mockImplementation(() => now);
    breaches = [];
    const limits = { stepTimeout: 5, attemptTimeout: 8, grace: 1, memoryMib: 100 };
    watchdog = new Watchdog(
      limits,
      () => 0,
      (reason) => breaches.push(reason),
    );
    watchdog.resume();
  });

  afterEach(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });

  it("gives each step its own time, within the attempt's", () => {
    pass(4.5);
    watchdog.lap();
    pass(3);
    expect(breaches).toEqual([]);
    pass(5);
    expect(breaches).toEqual([expect.stringContaining("--attempt-timeout")]);
  });

  it("counts neither time asleep nor time without work", () => {
    now += 3_600_000;
    pass(1);
    watchdog.pause();
    pass(100);
    watchdog.resume();
    pass(2);
    expect(breaches).toEqual([]);
    pass(2);
    expect(breaches).toEqual([expect.stringContaining("(--timeout)")]);
  });
});
