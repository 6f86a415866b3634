import { intercept } from "../builtins.js";

export interface ClockSource {
  /** Counts a read, and gives the milliseconds since the epoch, or undefined for the real time. */
  read(api: string): number | undefined;
  /** Counts a read of a clock that is left running. */
  note(api: string): void;
}

function patchDate(clock: ClockSource): void {
  const RealDate = Date;
  const realNow = Date.now;
  const now = (api: string) => clock.read(api) ?? realNow();
  intercept(RealDate, "now", () => now("Date.now"));
  // A proxy shares the prototype, so dates made by Node or by addons are still instances of it.
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(now("Date")).toString(),
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now("Date")], newTarget),
  });
  RealDate.prototype.constructor = globalThis.Date;
}

function patchIntl(clock: ClockSource): void {
  const { prototype } = Intl.DateTimeFormat;
  const orNow = (date: unknown) => (date === undefined ? clock.read("Intl.DateTimeFormat") : date);
  const boundFormat = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  intercept(prototype, "formatToParts", (proceed, [date]) => proceed([orNow(date)]));
  Object.defineProperty(prototype, "format", {
    get() {
      const format = boundFormat?.call(this) as (date: unknown) => string;
      return (date: unknown) => format(orNow(date));
    },
  });
}

/** The clocks that only measure durations keep running, or a wait on one of them would never end. */
function patchPerformance(clock: ClockSource): void {
  const { timeOrigin } = performance;
  Object.defineProperty(performance, "timeOrigin", {
    configurable: true,
    get: () => clock.read("performance.timeOrigin") ?? timeOrigin,
  });
  const count = (owner: object, name: string, api: string) =>
    intercept(owner, name, (proceed) => {
      clock.note(api);
      return proceed();
    });
  count(performance, "now", "performance.now");
  count(process.hrtime, "bigint", "process.hrtime.bigint");
  count(process, "hrtime", "process.hrtime");
}

/** Sends every way of asking for the present time through `clock`. */
export function patchClock(clock: ClockSource): void {
  patchDate(clock);
  patchIntl(clock);
  patchPerformance(clock);
}
