import { PROVIDERS } from "../../audit/registry.js";
import { toolsFor } from "../../audit/tools.js";
import { serveQueue } from "../../queue/worker.js";
import { InputError } from "../../support/errors.js";
import type { WorkerFlags } from "../commands/worker.js";
import { configured, environmentOf, executionOf } from "../config.js";
import { EXIT } from "../exit-codes.js";
import { tell } from "../progress.js";

export async function worker(given: WorkerFlags): Promise<number> {
  const flags = await configured(given);
  const { allow = [], env, mcp } = flags;
  const names = PROVIDERS.map(({ name }) => name);
  const stranger = allow.find((name) => !names.includes(name));
  if (stranger || allow.length > 0 === (env !== undefined || mcp !== undefined)) {
    const problem = stranger ? `there is no environment "${stranger}"` : "say what this worker may run";
    throw new InputError(
      `${problem}: either --allow with some of ${names.join(", ")}, or --env FILE, or --mcp COMMAND.`,
    );
  }
  const plan = { environment: environmentOf(flags), execution: executionOf(flags) };
  const tools = toolsFor(plan, { jobs: flags.jobs, progress: tell });
  const stop = new AbortController();
  const interrupt = () => (stop.signal.aborted ? process.exit(EXIT.interrupted) : stop.abort());
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    if (env !== undefined) tools.runner.permit(await tools.environments.specFor({ settings: {} }));
    await serveQueue(tools, { address: flags.queue, allow, settings: flags.set ?? {}, signal: stop.signal, log: tell });
    return EXIT.done;
  } finally {
    await tools.runner.close();
  }
}
