import type { EnvironmentOptions } from "../core/environment/spec.js";
import type { Plan } from "../core/store/plan.js";
import { Runner } from "../replay/runner.js";
import { Environments } from "./environments.js";

export interface Tools {
  runner: Runner;
  environments: Environments;
}

/** A runner and environments like those of a stored audit, for more attempts at its cases. Close the runner. */
export function toolsFor(
  { environment, execution }: Pick<Plan, "environment" | "execution">,
  options: { jobs?: number; progress?: EnvironmentOptions["progress"] } = {},
): Tools {
  return {
    runner: new Runner({ ...execution, jobs: options.jobs }),
    environments: new Environments({ ...environment, progress: options.progress }),
  };
}
