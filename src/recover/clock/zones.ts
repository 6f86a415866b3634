/** The time zones that a search tries. */
import type { Round } from "../round.js";
import { MINUTE } from "./formats.js";
import { fixedTimeOffsets, zoneOffset } from "./sightings.js";

/** A usual zone for each usual offset, with the abbreviations that it prints. */
const USUAL_ZONES: Record<string, string> = {
  UTC: "UTC",
  "Europe/Berlin": "CET CEST",
  "America/New_York": "EST EDT",
  "America/Los_Angeles": "PST PDT",
  "America/Chicago": "CST CDT",
  "Europe/London": "GMT BST",
  "Asia/Kolkata": "IST",
  "Asia/Shanghai": "CST",
  "Asia/Tokyo": "JST",
  "Asia/Seoul": "KST",
  "America/Denver": "MST MDT",
  "Europe/Athens": "EET EEST",
  "Europe/Moscow": "MSK",
  "Europe/Lisbon": "WET WEST",
  "Australia/Sydney": "AEST AEDT",
  "Australia/Adelaide": "ACST ACDT",
  "Australia/Perth": "AWST",
  "Pacific/Auckland": "NZST NZDT",
  "America/Sao_Paulo": "",
  "America/Halifax": "AST ADT",
  "America/St_Johns": "NST NDT",
  "America/Anchorage": "AKST AKDT",
  "America/Phoenix": "MST",
  "Pacific/Honolulu": "HST",
  "Africa/Lagos": "WAT",
  "Africa/Johannesburg": "SAST",
  "Africa/Nairobi": "EAT",
  "Asia/Jerusalem": "IST IDT",
  "Asia/Tehran": "",
  "Asia/Dubai": "",
  "Asia/Karachi": "PKT",
  "Asia/Kathmandu": "",
  "Asia/Dhaka": "",
  "Asia/Jakarta": "WIB",
  "Asia/Hong_Kong": "HKT",
  "Australia/Brisbane": "AEST",
  "America/Bogota": "",
};

const FIXED_ZONES = Array.from({ length: 27 }, (_, at) => `Etc/GMT${at < 15 ? "-" : "+"}${at < 15 ? at : at - 14}`);

export const ZONES = [...Object.keys(USUAL_ZONES), ...FIXED_ZONES.slice(1)];

const OFFSET = /(?:\d\d:\d\d(?:[.,]\d+)?|^|GMT)([+-])(\d\d):?(\d\d)$/;

/** What the archive says of its zone, where an attempt printed another offset or abbreviation in the same place. */
export function zoneClues(round: Round): ((zone: string, time: bigint) => boolean)[] {
  const clues = new Map<string, (zone: string, time: bigint) => boolean>();
  for (const field of round.fields) {
    const text = field.text.replace(/[.:]$/, "");
    const twins = round.twinsOf(field).map((twin) => twin.replace(/[.:]$/, ""));
    const [, sign, hours, minutes] = OFFSET.exec(text) ?? [];
    if (sign && twins.some((twin) => /(\+00:?00|Z)$/.test(twin) && !twin.endsWith(text.slice(-5)))) {
      const offset = BigInt((sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes))) * MINUTE;
      clues.set(String(offset), (zone, time) => zoneOffset(zone, time) === offset);
    } else if (/^[A-Z]{3,4}$/.test(text) && twins.includes("UTC")) {
      clues.set(text, (zone) => USUAL_ZONES[zone]?.split(" ").includes(text) ?? false);
    }
  }
  for (const { time, offset } of fixedTimeOffsets(round)) {
    clues.set(`${time}`, (zone) => zoneOffset(zone, time) === offset);
  }
  return [...clues.values()];
}
