const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.(\d{1,9}))?\s*(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Asking Intl is slow, and every run of an archive may name a zone. */
const knownZones = new Set<string>();

export function isTimezone(name: string): boolean {
  if (knownZones.has(name)) return true;
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    knownZones.add(name);
    return true;
  } catch {
    return false;
  }
}

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** How far a zone's wall clock is ahead of UTC at an instant. Both are in milliseconds. */
export function offsetMs(timezone: string, instant: number): number {
  if (timezone === "UTC") return 0;
  const format =
    offsetFormats.get(timezone) ?? new Intl.DateTimeFormat("en", { timeZone: timezone, timeZoneName: "longOffset" });
  offsetFormats.set(timezone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT(?:([+-])(\d\d):(\d\d))?/.exec(format.format(instant)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** Microseconds since the epoch, or undefined if `text` is not ISO 8601. A time without an offset is in `timezone`. */
export function parseTime(text: string, timezone = "UTC"): number | undefined {
  const parts = ISO_TIME.exec(text.trim());
  if (!parts) return undefined;
  const [, date = "", minutes = "00:00", seconds = ":00", fraction = "", offset] = parts;
  let ms = Date.parse(`${date}T${minutes}${seconds}${offset?.toUpperCase() ?? "Z"}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(ms) || !new Date(date).toISOString().startsWith(date)) return undefined;
  if (!offset) ms -= offsetMs(timezone, ms - offsetMs(timezone, ms));
  return ms * 1000 + Number(fraction.padEnd(6, "0").slice(0, 6));
}

/** Whether `text` names a wall time without saying where. */
export function lacksOffset(text: string): boolean {
  return ISO_TIME.exec(text.trim())?.[5] === undefined;
}
