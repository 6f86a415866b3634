import { InputError } from "./errors.js";

const MIB = 1024 * 1024;

/** What an archive or an environment may hand us. Each is far above what real archives need. */
const LIMITS = {
  file: { value: 65_536, unit: "MiB" },
  decompressed: { value: 2048, unit: "MiB" },
  /** A file that must be held whole. Node holds no longer text than `most`. */
  document: { value: 128, unit: "MiB", most: 500 },
  line: { value: 128, unit: "MiB", most: 500 },
  output: { value: 32, unit: "MiB", most: 500 },
  state: { value: 256, unit: "MiB", most: 500 },
  /** Deeper than `most`, our own recursion would run out of stack. */
  nesting: { value: 400, unit: "levels", most: 1000 },
  steps: { value: 200_000, unit: "steps" },
  /** An MCP server's folder, which is copied for every attempt. */
  folder: { value: 1024, unit: "MiB" },
  entries: { value: 100_000, unit: "files and folders" },
  mask: { value: 2, unit: "s" },
};

export type LimitName = keyof typeof LIMITS;

/** For the whole process, as `--limit NAME=VALUE` does. Gives what is wrong, if it cannot. */
export function setLimit(name: string, value: number): string | undefined {
  if (!Object.hasOwn(LIMITS, name)) return `the limits are ${Object.keys(LIMITS).join(", ")}`;
  const limit: { value: number; unit: string; most?: number } = LIMITS[name as LimitName];
  const most = limit.most ?? 2 ** 21;
  if (!Number.isInteger(value) || value < 1 || value > most) return `${name} is from 1 to ${most} ${limit.unit}`;
  limit.value = value;
  return undefined;
}

/** In bytes or characters, for a size. */
export function limitOf(name: LimitName): number {
  const { value, unit } = LIMITS[name];
  return unit === "MiB" ? value * MIB : value;
}

/** The end of a refusal, such as "the limit of 128 MiB (--limit line=N raises it)". */
export function theLimit(name: LimitName): string {
  return `the limit of ${LIMITS[name].value} ${LIMITS[name].unit} (--limit ${name}=N raises it)`;
}

/** Refuses an `amount` that is over the limit, with a message that starts with `subject`, such as "the run is over". */
export function checkLimit(name: LimitName, amount: number, subject: string): void {
  if (amount > limitOf(name)) throw new InputError(`${subject} ${theLimit(name)}`);
}
