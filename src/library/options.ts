import { z } from "zod";
import type { Limits } from "../core/environment/spec.js";
import type { Settings } from "../core/trace/trace.js";
import { validate } from "../support/validate.js";

export interface JudgeOptions {
  /** Files of your own contracts, to judge by as well as the shipped ones. */
  contracts?: string[];
}

/** Each means what the flag of that name does. */
export interface AuditOptions extends JudgeOptions {
  /** Default `audit`. */
  out?: string;
  /** Names or files. Default N and C. */
  controls?: string[];
  /** Default 2. */
  repeat?: number;
  cases?: string[];
  only?: "failed";
  sample?: number;
  /** What `--set` declares. */
  settings?: Settings;
  env?: string;
  mcp?: string;
  mcpFolder?: string;
  runtime?: string;
  python?: string;
  plugins?: string[];
  jobs?: number;
  /** What `--timeout`, `--attempt-timeout`, `--grace` and `--memory` set. */
  limits?: Partial<Limits>;
  stopEarly?: boolean;
  sandbox?: boolean;
  allowNetwork?: boolean;
  passEnv?: string[];
  fresh?: boolean;
  /** Told about slow work, such as an install. */
  progress?: (message: string) => void;
}

const text = z.string();
const texts = z.array(text);
const count = z.int().positive();
const seconds = z.number().positive();
const flag = z.boolean();

const judging = { contracts: texts } satisfies Record<keyof JudgeOptions, z.ZodType>;
const auditing = {
  ...judging,
  ...{ out: text, controls: texts, repeat: count, cases: texts, only: z.literal("failed"), sample: count },
  settings: z.record(text, z.union([text, z.number(), flag])),
  ...{ env: text, mcp: text, mcpFolder: text, runtime: text, python: text, plugins: texts, jobs: count },
  limits: z.strictObject({ stepTimeout: seconds, attemptTimeout: seconds, grace: seconds, memoryMib: count }).partial(),
  ...{ stopEarly: flag, sandbox: flag, allowNetwork: flag, passEnv: texts, fresh: flag },
  progress: z.instanceof(Function),
} satisfies Record<keyof AuditOptions, z.ZodType>;

const OPTIONS = { audit: z.strictObject(auditing).partial(), readAudit: z.strictObject(judging).partial() };

/** Plain JavaScript has no compiler to notice that a misspelt option would be left at its default. */
export function checkOptions(of: keyof typeof OPTIONS, options: JudgeOptions): void {
  validate(OPTIONS[of], options, `the options of ${of}()`);
}
