import type { Command } from "commander";
import { addEndpointOptions, type EndpointFlags } from "../model-options.js";
import {
  addEnvironmentOptions,
  addExecutionOptions,
  type EnvironmentFlags,
  type ExecutionFlags,
  positiveInteger,
  seconds,
} from "../options.js";
import { refuseFlags } from "../stray-flags.js";

export interface RecordFlags extends EnvironmentFlags, ExecutionFlags, EndpointFlags {
  out: string;
  environment?: string;
  control?: string;
  rows?: boolean;
  resume?: boolean;
  json?: boolean;
  id?: string;
  model?: string;
  tools?: string;
  maxCalls: number;
  runTimeout: number;
}

/** A proxy only listens: the server runs as its client would have run it. */
async function proxy(command: string[], flags: RecordFlags): Promise<number> {
  const chosenByClient = ["env", "mcp", "environment", "control", "set", "model", "resume", "json"] as const;
  refuseFlags(flags, chosenByClient, "does not apply to an MCP session, which takes --out, --mcp-folder and --id.");
  const { out, mcpFolder: folder, id } = flags;
  return (await import("../../record/mcp-proxy.js")).recordMcp({ command, out, folder, id });
}

export function recordCommand(program: Command): void {
  const command = program
    .command("record")
    .description("make traces: from a script, your own agent, a model, or an MCP client's session")
    .usage("[options] FILE | - | -- MCP-SERVER-COMMAND...")
    .argument("<input...>", "JSON Lines of runs with their calls, or of tasks for --model; - to be driven over stdin")
    .option("--out <file|dir>", "a .jsonl file to add to, or a folder, which gets a file a run", "recorded")
    .option("--control <name|file>", "what the environment runs under while it is recorded (default: N)")
    .option("--rows", "keep the rows of each table, not only their fingerprint")
    .option("--resume", "skip the runs that --out has, and record its incomplete ones again")
    .option("--id <id>", "the id of an MCP session's run")
    .option("--json", "print the summary as JSON");
  addEnvironmentOptions(command)
    .option("--environment <name>", "a shipped environment, such as world")
    .optionsGroup("A live model:")
    .option("--model <name>", "let this model do each task")
    .option("--tools <file>", "the tools to offer it, as a JSON list of OpenAI or MCP definitions")
    .option("--max-calls <n>", "the most tool calls in a run", positiveInteger, 30)
    .option("--run-timeout <s>", "the most time for a run", seconds, 600);
  addExecutionOptions(addEndpointOptions(command), "runs at once (default: 1)");
  command.action(async (input: string[], flags: RecordFlags) => {
    // Commander drops the `--` that marks a server's command.
    process.exitCode = process.argv.includes("--")
      ? await proxy(input, flags)
      : await (await import("../actions/record.js")).record(input, flags);
  });
}
