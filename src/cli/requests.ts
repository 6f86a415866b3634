/** Turns flags into what an audit or a runner is asked for. */
import type { AuditRequest } from "../audit/audit.js";
import type { Execution, Plan, Selection } from "../core/store/plan.js";
import { withoutPassword } from "../support/text.js";
import type { EnvironmentFlags, ExecutionFlags, ReplayFlags } from "./options.js";

export function environmentOf({ env, mcp, mcpFolder, runtime, python, plugin }: EnvironmentFlags): Plan["environment"] {
  return { env, mcp, mcpFolder, runtime, python, plugins: plugin };
}

/** The caps and isolation that the flags give, over those of `base`. */
export function executionOf(flags: ExecutionFlags & { stopEarly?: boolean }, base: Execution = {}): Execution {
  return {
    limits: {
      stepTimeout: flags.timeout ?? base.limits?.stepTimeout,
      attemptTimeout: flags.attemptTimeout ?? base.limits?.attemptTimeout,
      grace: flags.grace ?? base.limits?.grace,
      memoryMib: flags.memory ?? base.limits?.memoryMib,
    },
    stopEarly: flags.stopEarly,
    sandbox: flags.sandbox === false ? false : base.sandbox,
    allowNetwork: flags.allowNetwork ?? base.allowNetwork,
    passEnv: flags.passEnv ?? base.passEnv,
    fresh: flags.fresh ?? base.fresh,
  };
}

export function auditRequestOf(
  archives: string[],
  flags: ReplayFlags & Pick<Selection, "settingsByPath">,
): AuditRequest {
  const { case: cases, only, sample, inputFormat, set, settingsByPath } = flags;
  return {
    selection: { archives, cases, only, sample, inputFormat, settings: set, settingsByPath },
    out: flags.out ?? "audit",
    environment: environmentOf(flags),
    repeat: flags.repeat,
    execution: executionOf(flags),
    jobs: flags.jobs,
    command: process.argv
      .slice(2)
      .filter((word) => word !== "--resume")
      .map(withoutPassword),
  };
}
