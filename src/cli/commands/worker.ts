import type { Command } from "commander";
import {
  addEnvironmentOptions,
  addIsolationOptions,
  commaList,
  type EnvironmentFlags,
  type ExecutionFlags,
} from "../options.js";

export interface WorkerFlags extends EnvironmentFlags, ExecutionFlags {
  queue: string;
  allow?: string[];
}

export function workerCommand(program: Command): void {
  const command = program
    .command("worker")
    .description("make attempts for audits that use a queue")
    .requiredOption("--queue <url>", "a Redis or Valkey server, as redis://HOST:PORT")
    .option("--allow <list>", "the shipped environments that it may run, such as bfcl,agentdojo", commaList);
  addIsolationOptions(addEnvironmentOptions(command).optionsGroup("Isolation:")).action(async (flags: WorkerFlags) => {
    process.exitCode = await (await import("../actions/worker.js")).worker(flags);
  });
}
