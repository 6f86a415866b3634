/** The ways in which tools print a time. A text may suit several, and the attempts then show which one is meant. */

/** All times here are nanoseconds. */
export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;
export const DAY = 24n * HOUR;

/** The stretches of time in which a text is printed. There is one, unless the text leaves out the date or the year. */
export interface Shown {
  length: bigint;
  /** About how often it comes again. */
  period?: bigint;
  /** The start of the first stretch that ends after `time`, or of the only one. */
  from(time: bigint): bigint;
  /** It is a wall time that names no offset, so it may be in the process's zone. */
  mayBeLocal?: boolean;
}

export interface TimeFormat {
  /** Its first group is the text of the time. It is a lookahead where two times may overlap. */
  pattern: RegExp;
  read(match: RegExpMatchArray): Shown | undefined;
  /** Almost any text suits it, so it counts only for the very time that was read, with no shift. */
  isUnshifted?: boolean;
}

export const floorTo = (time: bigint, unit: bigint) => time - (((time % unit) + unit) % unit);

const once = (start: bigint, length: bigint): Shown => ({ length, from: () => start });

function every(period: bigint, start: bigint, length: bigint): Shown {
  return { length, period, from: (time) => floorTo(time - start - length, period) + period + start };
}

/** Months in the languages in which tools most often write a date. English goes last, so that it wins. */
const MONTH_NAMES = new Map(
  ["de", "fr", "es", "pt", "it", "nl", "sv", "pl", "tr", "en-GB", "en"].flatMap((locale) =>
    (["long", "short"] as const).flatMap((month) => {
      const format = new Intl.DateTimeFormat(locale, { day: "numeric", month, timeZone: "UTC" });
      const nameOf = (index: number) =>
        format.formatToParts(Date.UTC(2025, index)).find(({ type }) => type === "month")?.value ?? "";
      return Array.from({ length: 12 }, (_, index) => [nameOf(index).toLowerCase().replace(".", ""), index] as const);
    }),
  ),
);
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const indexIn = (names: string[], name: string) => names.indexOf(name.slice(0, 3).toLowerCase());

type Parts = Partial<Record<string, string>>;

function timeOfDay({
  hour,
  minute,
  second,
  fraction,
  micro,
  half,
}: Parts): [start: bigint, length: bigint] | undefined {
  if (hour === undefined) return [0n, DAY];
  if (Number(hour) > 23 || Number(minute ?? 0) > 59 || Number(second ?? 0) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const digits = (fraction ?? micro?.padStart(6, "0") ?? "").slice(0, 9);
  const start =
    BigInt(hours * 3600 + Number(minute ?? 0) * 60 + Number(second ?? 0)) * SECOND + BigInt(digits.padEnd(9, "0"));
  if (second === undefined) return [start, minute === undefined ? HOUR : MINUTE];
  return [start, 10n ** BigInt(9 - digits.length)];
}

function readWallTime({ groups: parts = {} }: RegExpMatchArray): Shown | undefined {
  const { year = parts.lateYear, month, monthName, day, weekday, offset } = parts as Parts;
  const [sinceMidnight, length] = timeOfDay(parts) ?? [];
  if (sinceMidnight === undefined || length === undefined) return undefined;
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset ?? "") ?? [];
  const start = sinceMidnight - BigInt((sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes))) * MINUTE;
  const zone = { mayBeLocal: offset === undefined };
  const monthIndex = monthName ? (MONTH_NAMES.get(monthName.toLowerCase()) ?? Number.NaN) : Number(month ?? 1) - 1;
  if (year === undefined && day === undefined) {
    // The epoch began on a Thursday.
    const days = weekday ? BigInt(indexIn(WEEKDAYS, weekday) + 3) : 0n;
    return { ...every(weekday ? 7n * DAY : DAY, days * DAY + start, length), ...zone };
  }
  const dateIn = (inYear: number) => new Date(Date.UTC(inYear, monthIndex, Number(day ?? 1)));
  const exists = (date: Date) => date.getUTCMonth() === monthIndex;
  const startOf = (date: Date) => BigInt(date.getTime()) * MILLISECOND + start;
  if (year !== undefined) {
    const date = dateIn(Number(year) + (year.length === 2 ? 2000 : 0));
    if (!exists(date) || date.getUTCFullYear() < 1971 || date.getUTCFullYear() > 2200) return undefined;
    const next = new Date(Date.UTC(date.getUTCFullYear(), (month ?? monthName) ? monthIndex + 1 : 12));
    return { ...once(startOf(date), day === undefined ? startOf(next) - startOf(date) : length), ...zone };
  }
  if (!exists(dateIn(2024))) return undefined;
  function from(time: bigint): bigint {
    for (let inYear = new Date(Number(time / MILLISECOND)).getUTCFullYear() - 1; ; inYear++) {
      const date = dateIn(inYear);
      const suits = exists(date) && (!weekday || date.getUTCDay() === indexIn(WEEKDAYS, weekday));
      if (suits && startOf(date) + (length ?? 0n) > time) return startOf(date);
    }
  }
  return { length, period: 365n * DAY, from, ...zone };
}

const WEEKDAY = String.raw`\b(?<weekday>(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?)(?:day)?)\b`;
const MONTH_NAME = String.raw`(?<monthName>[a-zà-ž]{3,12})(?![a-zà-ž])\.?`;
const OFFSET = String.raw`(?: ?(?<offset>Z\b|(?:GMT|UTC)?[+-]\d\d(?::?\d\d)?\b))?`;
const CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?(?:(?:\s|\\u202f)?(?<half>[ap])\.?m\b)?${OFFSET}`;
const DIGITS_CLOCK = String.raw`(?<hour>\d\d)[-.]?(?<minute>\d\d)(?:[-.]?(?<second>\d\d)(?:[-._]?(?<fraction>\d{6}|\d{3})(?!\d))?)?`;
const AND_CLOCK = `(?:(?:T|,? (?:at |- )?|_)${CLOCK})?`;
const NAMED_DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?(?![\d:])`;

const WALL_TIMES = [
  String.raw`(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)${AND_CLOCK}`,
  String.raw`(?<day>\d\d?)[-/.] ?(?<month>\d\d?)[-/.] ?(?<year>\d{4}|\d\d)(?!\d)${AND_CLOCK}`,
  String.raw`(?<month>\d\d?)[-/.](?<day>\d\d?)[-/.](?<year>\d{4}|\d\d)(?!\d)${AND_CLOCK}`,
  String.raw`(?<year>\d{4})[-_]?(?<month>\d\d)[-_]?(?<day>\d\d)(?:[T_ -]?${DIGITS_CLOCK})?`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?<year>\d\d)[-/]?(?<month>\d\d)[-/]?(?<day>\d\d)(?:[T_-]?${DIGITS_CLOCK})?`,
  String.raw`(?<year>\d\d)(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?<day>\d\d)(?<month>\d\d)(?<year>\d{4}|\d\d)`,
  String.raw`(?<month>\d\d)(?<day>\d\d)(?<year>\d{4}|\d\d)`,
  String.raw`(?:${WEEKDAY},? )?${NAMED_DAY}(?:\.? | of | de |[-/]|)${MONTH_NAME}(?:(?: de)?,?[ /-]?(?<year>\d{4}|\d\d(?![\d:])))?${AND_CLOCK}`,
  String.raw`(?:${WEEKDAY},? )?\b${MONTH_NAME}[ -]+${NAMED_DAY}(?:,?[ -](?<year>\d{4}))?${AND_CLOCK}(?: (?<lateYear>\d{4})\b)?`,
  String.raw`\b${MONTH_NAME},? (?<year>\d{4})`,
  String.raw`(?<year>\d{4}), (?<month>\d\d?), (?<day>\d\d?)(?:, (?<hour>\d\d?), (?<minute>\d\d?)(?:, (?<second>\d\d?)(?:, (?<micro>\d{1,6}))?)?)?`,
  String.raw`(?<month>\d\d?)[-/](?<day>\d\d?)(?![\d/-])${AND_CLOCK}`,
  String.raw`(?<day>\d\d?)[./](?<month>\d\d?)(?![\d/])${AND_CLOCK}`,
  String.raw`(?<month>\d\d)/(?<year>\d{4}|\d\d)(?![\d/])`,
  String.raw`(?<year>\d{4})[-/]?(?<month>\d\d)`,
  `(?:${WEEKDAY},? (?:at )?)?${CLOCK}`,
  WEEKDAY,
];
const UNSHIFTED_WALL_TIMES = [String.raw`(?<year>\d{4})`, String.raw`(?<year>\d\d)(?<month>\d\d)`, DIGITS_CLOCK];

const wallTime = (source: string): TimeFormat => ({
  pattern: new RegExp(`(?<!\\d)(${source})`, "gi"),
  read: readWallTime,
});

/** From 2001 to 2100. */
const isRecent = (time: bigint) => time > 10n ** 18n && time < 41n * 10n ** 17n;

function counted(pattern: RegExp, unit: bigint, count: (text: string) => bigint, isUnshifted = false): TimeFormat {
  function read([, text = ""]: RegExpMatchArray) {
    const start = count(text) * unit;
    return isRecent(start) ? once(start, unit) : undefined;
  }
  return { pattern, read, isUnshifted };
}

const inBase = (base: number) => (text: string) => BigInt(Number.parseInt(text, base));
const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const fromCrockford = (text: string) =>
  [...text.toUpperCase()].reduce((sum, character) => sum * 32n + BigInt(CROCKFORD.indexOf(character)), 0n);

/** A version 1 UUID counts tenths of a microsecond from 1582, and has its lowest digits first. */
const fromUuid1 = (text: string) =>
  BigInt(`0x${text.replaceAll("-", "").replace(/(.{8})(.{4}).(.{3})/, "$3$2$1")}`) - 0x01b21dd213814000n;

const isoWeek: TimeFormat = {
  pattern: /((\d{4})-?W(\d\d))/g,
  read([, , year, week]) {
    // A year's first week is the one with 4 January in it.
    const fourth = new Date(Date.UTC(Number(year), 0, 4));
    const days = 7 * (Number(week) - 1) - ((fourth.getUTCDay() + 6) % 7);
    return { ...once(BigInt(fourth.getTime()) * MILLISECOND + BigInt(days) * DAY, 7n * DAY), mayBeLocal: true };
  },
};

const fractionalSeconds: TimeFormat = {
  pattern: /(?<!\d)(\d{10}\.\d{1,9})/g,
  read([, text = ""]) {
    const [whole, fraction = ""] = text.split(".");
    return once(
      BigInt(whole + fraction.padEnd(9, "0")),
      fraction.length >= 6 ? 1n : 10n ** BigInt(9 - fraction.length),
    );
  },
};

/** The last digits of an epoch number, as in an order number. */
const lastDigits = (unit: bigint): TimeFormat => ({
  pattern: /(?<!\d)(\d{4,9})(?!\d)/g,
  read: ([, text = ""]) => every(unit * 10n ** BigInt(text.length), BigInt(text) * unit, unit),
  isUnshifted: true,
});

/** How many days or hours have passed since a fixed date, or are left until one. */
const elapsed = (unit: bigint, sign: bigint): TimeFormat => ({
  pattern: /(?<![\w.:/-])(-?\d{1,7})(?![\w:/-]|\.\d)/g,
  read: ([, text = ""]) => once((sign > 0n ? BigInt(text) : -BigInt(text) - 1n) * unit, unit),
});

export const TIME_FORMATS: TimeFormat[] = [
  ...WALL_TIMES.map(wallTime),

  isoWeek,
  fractionalSeconds,
  counted(/(?<!\d)(\d{10})/g, SECOND, BigInt),
  counted(/(?<!\d)(\d{13})/g, MILLISECOND, BigInt),
  counted(/(?<!\d)(\d{16})/g, 1000n, BigInt),
  counted(/(?<!\d)(\d{19})/g, 1n, BigInt),
  counted(/(?=([0-9a-f]{8}))/gi, SECOND, inBase(16), true),
  counted(/(?=(1[0-9a-f]{10}))/gi, MILLISECOND, inBase(16), true),
  counted(/(?=([0-9a-z]{8}))/gi, MILLISECOND, inBase(36), true),
  counted(/(?=([0-9a-z]{6}))/gi, SECOND, inBase(36), true),
  counted(/(?=(0[0-9a-hjkmnp-tv-z]{9}))/gi, MILLISECOND, fromCrockford, true),
  counted(/(?=(0[0-9a-f]{7}-?[0-9a-f]{4})-?7)/gi, MILLISECOND, (text) => BigInt(`0x${text.replace("-", "")}`), true),
  counted(/(?=([0-9a-f]{8}-?[0-9a-f]{4}-?1[0-9a-f]{3}))/gi, 100n, fromUuid1, true),
];

/** Any short number suits these, so they are tried only on what no draw accounts for. */
export const BARE_NUMBER_FORMATS: TimeFormat[] = [
  ...UNSHIFTED_WALL_TIMES.map((source) => ({ ...wallTime(source), isUnshifted: true })),
  ...[MILLISECOND, SECOND].map(lastDigits),
  ...[DAY, HOUR].flatMap((unit) => [1n, -1n].map((sign) => elapsed(unit, sign))),
];
