import { z } from "zod";
import { InputError } from "../support/errors.js";
import { isPath } from "../support/paths.js";
import { formatVersion, validate } from "../support/validate.js";
import { readJsonFile } from "./archive/json-records.js";
import type { Conditions } from "./environment/protocol.js";
import { isTimezone, lacksOffset, parseTime } from "./trace/time.js";
import type { Settings } from "./trace/trace.js";

export const DEFAULT_SEED = 123;
const DEFAULT_TIME = "2025-01-01T00:00:00Z";

/** How an attempt is run, declared before it runs. */
export interface Control {
  name: string;
  /** `declared`: the trace's, else 123. null seeds nothing. */
  seed: "declared" | number | null;
  reseedEachStep: boolean;
  /** `declared`: the trace's, else real. `pinned`: the trace's, else a fixed one. Or an ISO 8601 time. */
  clock: string;
  /** `declared`: the trace's, else the machine's. `pinned`: the trace's, else UTC. Or an IANA name. */
  timezone: string;
  hashSeed: "repetition" | number;
  entropy: "real" | "seeded";
  /** Each run gets a tape that is fitted to its archive. The other fields pin what the tape lacks. */
  recovers?: true;
}

const N: Control = {
  name: "N",
  seed: "declared",
  reseedEachStep: false,
  clock: "declared",
  timezone: "declared",
  hashSeed: "repetition",
  entropy: "real",
};

const H: Control = { ...N, name: "H", clock: "pinned", timezone: "pinned", hashSeed: 1, entropy: "seeded" };

export const CONTROLS = {
  N,
  C: { ...N, name: "C", reseedEachStep: true },
  H,
  U: { ...N, name: "U", seed: null },
  R: { ...H, name: "R", recovers: true },
} as const satisfies Record<string, Control>;

const fromTrace = (value: string) => value === "declared" || value === "pinned";
const builtIn = (name: string) => Object.values<Control>(CONTROLS).find((each) => each.name === name.toUpperCase());

const controlFile = z.strictObject({
  version: formatVersion(1),
  name: z
    .string()
    .regex(/^[a-z][\w-]*$/i, "expected a short name of letters, digits, - and _")
    // A file may call its control R, as files did before there was a built-in one.
    .refine((name) => !builtIn(name) || builtIn(name)?.recovers, "N, C, H and U are taken; choose another name"),
  description: z.string().optional(),
  extends: z.enum(["N", "C", "H", "U"]).default("N"),
  seed: z.union([z.literal("declared"), z.int(), z.null()], 'expected "declared", a whole number or null').optional(),
  reseedEachStep: z.boolean().optional(),
  clock: z
    .string()
    .refine((text) => fromTrace(text) || parseTime(text) !== undefined, 'expected "declared", "pinned" or an ISO time')
    .optional(),
  timezone: z
    .string()
    .refine((text) => fromTrace(text) || isTimezone(text), 'expected "declared", "pinned" or a name like Europe/Paris')
    .optional(),
  hashSeed: z.union([z.literal("repetition"), z.uint32()], 'expected "repetition" or a whole number').optional(),
  entropy: z.enum(["real", "seeded"]).optional(),
});

/** N, C, H, U, R, or the control in a JSON file. */
export async function loadControl(nameOrPath: string): Promise<Control> {
  const known = builtIn(nameOrPath);
  if (known) return known;
  if (!isPath(nameOrPath)) {
    throw new InputError(`there is no control "${nameOrPath}". Use N, C, H, U, R, or the path of a JSON file.`);
  }
  const file = validate(controlFile, await readJsonFile(nameOrPath), nameOrPath);
  const { version: _version, description: _description, extends: base, ...fields } = file;
  return { ...CONTROLS[base], ...fields };
}

function declaredSeed({ seed = DEFAULT_SEED }: Settings): number {
  if (typeof seed === "number" && Number.isSafeInteger(seed)) return seed;
  throw new InputError(`setting "seed" is ${JSON.stringify(seed)}; it must be a whole number`);
}

function declaredTimezone({ timezone }: Settings): string | undefined {
  if (timezone === undefined || (typeof timezone === "string" && isTimezone(timezone))) return timezone;
  throw new InputError(`setting "timezone" is ${JSON.stringify(timezone)}; use a name like Europe/Paris`);
}

function microseconds(clock: Settings[string], timezone: string | undefined): number {
  const time = typeof clock === "number" ? Math.round(clock * 1e6) : parseTime(String(clock), timezone);
  if (time !== undefined && Number.isSafeInteger(time)) return time;
  throw new InputError(`setting "clock" is ${JSON.stringify(clock)}; use a time like 2025-01-31T09:00:00Z`);
}

/** Works out a control for one trace's settings. Repetitions count from 1. Throws an InputError for a bad setting. */
export function conditionsFor(control: Control, settings: Settings, repetition: number): Conditions {
  const seed = control.seed === "declared" ? declaredSeed(settings) : control.seed;
  let clock = fromTrace(control.clock) ? settings.clock : control.clock;
  if (control.clock === "pinned") clock ??= DEFAULT_TIME;
  let timezone = fromTrace(control.timezone) ? declaredTimezone(settings) : control.timezone;
  // A wall time with no zone must read back as it was written, on any machine.
  if (control.timezone === "pinned" || (typeof clock === "string" && lacksOffset(clock))) timezone ??= "UTC";
  return {
    seed,
    reseedEachStep: control.reseedEachStep,
    clock: clock === undefined ? null : microseconds(clock, timezone),
    timezone: timezone ?? null,
    hashSeed: control.hashSeed === "repetition" ? repetition : control.hashSeed,
    entropySeed: control.entropy === "seeded" ? (seed ?? DEFAULT_SEED) : null,
  };
}
