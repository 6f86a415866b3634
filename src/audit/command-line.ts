import type { Plan } from "../core/store/plan.js";

type Choices = Pick<Plan, "selection"> &
  Partial<Pick<Plan, "environment" | "execution" | "repeat">> & { controls?: string[] };

/** The arguments of `samerun` that make the same audit, for one that was not started from the command line. */
export function commandFor({ selection, environment = {}, execution = {}, controls, repeat }: Choices): string[] {
  const { limits = {} } = execution;
  const values = {
    control: controls?.join(","),
    repeat,
    case: selection.cases,
    only: selection.only,
    sample: selection.sample,
    set: Object.entries(selection.settings ?? {}).map(([key, value]) => `${key}=${value}`),
    env: environment.env,
    mcp: environment.mcp,
    "mcp-folder": environment.mcpFolder,
    runtime: environment.runtime,
    python: environment.python,
    plugin: environment.plugins,
    timeout: limits.stepTimeout,
    "attempt-timeout": limits.attemptTimeout,
    grace: limits.grace,
    memory: limits.memoryMib,
    "pass-env": execution.passEnv,
  };
  const switches = {
    "stop-early": execution.stopEarly,
    "no-sandbox": execution.sandbox === false,
    "allow-network": execution.allowNetwork,
    fresh: execution.fresh,
  };
  return [
    "audit",
    ...selection.archives,
    ...Object.entries(values).flatMap(([flag, value]) =>
      [value ?? []].flat().flatMap((each) => [`--${flag}`, String(each)]),
    ),
    ...Object.entries(switches).flatMap(([flag, on]) => (on ? [`--${flag}`] : [])),
  ];
}
