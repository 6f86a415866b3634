import { PROVIDERS } from "../../audit/registry.js";
import { toolsFor } from "../../audit/tools.js";
import { serveQueue } from "../../queue/worker.js";
import { InputError } from "../../support/errors.js";
import type { WorkerFlags } from "../commands/worker.js";
import { configured } from "../config.js";
import { EXIT } from "../exit-codes.js";
import { tell } from "../progress.js";
import { environmentOf, executionOf } from "../requests.js";
import { abortOnInterrupt } from "./interrupt.js";

export async function worker(given: WorkerFlags): Promise<number> {
  const flags = await configured(given);
  const { allow = [], env, mcp } = flags;
  const names = PROVIDERS.map(({ name }) => name);
  const stranger = allow.find((name) => !names.includes(name));
  const runsShipped = allow.length > 0;
  const runsOwn = env !== undefined || mcp !== undefined;
  if (stranger || runsShipped === runsOwn) {
    const problem = stranger ? `there is no environment "${stranger}"` : "say what this worker may run";
    throw new InputError(
      `${problem}: either --allow with some of ${names.join(", ")}, or --env FILE, or --mcp COMMAND.`,
    );
  }
  const plan = { environment: environmentOf(flags), execution: executionOf(flags) };
  const tools = toolsFor(plan, { jobs: flags.jobs, progress: tell });
  const { signal } = abortOnInterrupt();
  try {
    if (env !== undefined) tools.runner.permit(await tools.environments.specFor({ settings: {} }));
    await serveQueue(tools, { address: flags.queue, allow, settings: flags.set ?? {}, signal, log: tell });
    return EXIT.done;
  } finally {
    await tools.runner.close();
  }
}
