import type { Command } from "commander";
import { Environments } from "../../audit/environments.js";
import { loadPlugins } from "../../audit/plugins.js";
import { replayerFor } from "../../audit/prepare.js";
import { OPTIONS, pickOptions } from "../../core/options.js";
import { executionOf } from "../../core/store/plan.js";
import { serveQueue } from "../../replay/queue/worker.js";
import { InputError } from "../../support/errors.js";
import { abortOnInterrupt, EXIT, exitWith } from "../../terminal/exit.js";
import { addEnvironmentOptions, addOptions, commaList, configured, type Flags } from "../../terminal/flags.js";
import { tell } from "../../terminal/output.js";

interface WorkerFlags extends Flags {
  queue: string;
  allow?: string[];
}

export function define(command: Command): void {
  command
    .requiredOption("--queue <url>", "a Redis or Valkey server, as redis://HOST:PORT")
    .option("--allow <list>", "the environments that it may run, shipped or from a plug-in", commaList);
  addEnvironmentOptions(command).optionsGroup("Isolation:");
  addOptions(command, { jobs: OPTIONS.audit.jobs, ...OPTIONS.isolation }).action(exitWith(worker));
}

async function worker(given: WorkerFlags): Promise<number> {
  const flags = await configured(given);
  const { allow = [], env, mcp } = flags;
  await loadPlugins(flags.plugins);
  const names = new Environments({ plugins: flags.plugins }).providers.map(({ name }) => name);
  const stranger = allow.find((name) => !names.includes(name));
  const runsShipped = allow.length > 0;
  const runsOwn = env !== undefined || mcp !== undefined;
  if (stranger || runsShipped === runsOwn) {
    const problem = stranger ? `there is no environment "${stranger}"` : "say what this worker may run";
    throw new InputError(
      `${problem}: either --allow with some of ${names.join(", ")}, or --env FILE, or --mcp COMMAND.`,
    );
  }
  const plan = { environment: pickOptions(OPTIONS.environment, flags), execution: executionOf(flags) };
  const replayer = replayerFor(plan, { jobs: flags.jobs, progress: tell });
  const { signal } = abortOnInterrupt();
  try {
    if (env !== undefined) replayer.runner.permit(await replayer.environments.specFor({ settings: {} }));
    await serveQueue(replayer, { address: flags.queue, allow, settings: flags.settings ?? {}, signal, log: tell });
    return EXIT.done;
  } finally {
    await replayer.runner.close();
  }
}
