import { z } from "zod";
import { runGate } from "../analyses/check/check.js";
import type { Limits } from "../core/environment/spec.js";
import { schemaOf } from "../core/option-schemas.js";
import { OPTIONS, type Options, type OptionsOf } from "../core/options.js";
import { type CheckResult, gateData } from "../report/formats/gate-data.js";
import { baselineMasks } from "../report/text/baseline-mask.js";
import { validate } from "../support/validate.js";

/** Each means what the flag of that name does. */
export interface CheckOptions
  extends OptionsOf<"selection">,
    OptionsOf<"declared">,
    OptionsOf<"environment">,
    OptionsOf<"isolation">,
    Pick<Options, "baseline" | "repeat" | "jobs" | "redact" | "showRestricted"> {
  update?: boolean;
  against?: string;
  /** What `--timeout`, `--attempt-timeout`, `--grace` and `--memory` set. */
  limits?: Partial<Limits>;
  /** Told about slow work, such as an install. */
  progress?: (message: string) => void;
}

const { audit, commands, disclosure, selection, declared, environment, isolation } = OPTIONS;

const checkOptions = schemaOf({
  ...{ ...selection, ...declared, ...environment, ...isolation },
  ...{ baseline: commands.baseline, repeat: audit.repeat, jobs: audit.jobs },
  ...{ redact: disclosure.redact, showRestricted: disclosure.showRestricted },
}).extend({
  update: z.boolean().optional(),
  against: z.string().optional(),
  limits: schemaOf(OPTIONS.limits).optional(),
  progress: z.instanceof(Function).optional(),
});

/** Compares the code as it is with the code as it was. Bad input, or having nothing to compare, is an InputError. */
export async function check(archives: string | string[], options: CheckOptions = {}): Promise<CheckResult> {
  validate(checkOptions, options, "the options of check()");
  const { update, against, progress, limits } = options;
  const request = { archives: [archives].flat(), options: { ...options, ...limits }, update, against, progress };
  return gateData(await runGate({ ...request, maskFor: baselineMasks(options) }));
}
