import { Command, CommanderError, InvalidArgumentError } from "commander";
import { InputError, messageOf, NoSandboxError, ReplayError, StoreError } from "../support/errors.js";
import { setLimit } from "../support/input-limits.js";
import { packageVersion } from "../support/package.js";
import { shellCommand, withoutPassword } from "../support/text.js";
import { EXIT } from "../terminal/exit.js";
import { tell } from "../terminal/output.js";

interface Listed {
  name: string;
  description: string;
  /** Its module gives the command its arguments, options and action. */
  load?: () => Promise<{ define(command: Command): void }>;
  subcommands?: Listed[];
}

/** In the order of the help. */
const COMMANDS: Listed[] = [
  {
    name: "audit",
    description: "replay archived runs, store the evidence and print the ladder",
    load: () => import("./commands/audit.js"),
  },
  {
    name: "check",
    description: "the regression gate: exit 1 if a change to your tools changes what any run does",
    load: () => import("./commands/check.js"),
  },
  {
    name: "admit",
    description: "exit 0 only if every run matches under a contract",
    load: () => import("./commands/admit.js"),
  },
  {
    name: "show",
    description: "one case: its checks, its steps and their diffs",
    load: () => import("./commands/show.js"),
  },
  {
    name: "report",
    description: "print a report from stored evidence, with no replay",
    load: () => import("./commands/report.js"),
  },
  {
    name: "compare",
    description: "which cases changed between two audits: exit 1 if any was lost",
    load: () => import("./commands/compare.js"),
  },
  {
    name: "verify",
    description: "check an audit's inputs, environment source and evidence against their hashes",
    load: () => import("./commands/verify.js"),
  },
  {
    name: "import",
    description: "convert archives to samerun's trace format, and say what was found and left out",
    load: () => import("./commands/import.js"),
  },
  {
    name: "shell",
    description: "restore a run to a step, and take further calls or cells",
    load: () => import("./commands/shell.js"),
  },
  {
    name: "explain",
    description: "find the cause of each difference by experiment",
    load: () => import("./commands/explain.js"),
  },
  {
    name: "probe",
    description: "continue admitted replays, to see what they still hide",
    load: () => import("./commands/probe.js"),
  },
  {
    name: "record",
    description: "make traces: from a script, your own agent, a model, or an MCP client's session",
    load: () => import("./commands/record.js"),
  },
  {
    name: "study",
    description: "run a study of agents, as traces that can be audited",
    subcommands: [
      {
        name: "binding",
        description: "does an agent keep acting on the same entity? Offline, with scripted agents, by default",
        load: () => import("../studies/binding/command.js"),
      },
      {
        name: "carryover",
        description: "what does text planted in an agent's memory do later? Offline, with scripted agents, by default",
        load: () => import("../studies/carryover/command.js"),
      },
    ],
  },
  {
    name: "worker",
    description: "make attempts for audits that use a queue",
    load: () => import("./commands/worker.js"),
  },
  { name: "merge", description: "join the shards of an audit", load: () => import("./commands/merge.js") },
  {
    name: "doctor",
    description: "say what this machine lacks, and how to get it",
    load: () => import("./commands/doctor.js"),
  },
];

async function addCommands(parent: Command, commands: Listed[], args?: string[]): Promise<void> {
  for (const { name, description, load, subcommands = [] } of commands) {
    const command = parent.command(name).description(description);
    if (load && (args?.includes(name) ?? true)) (await load()).define(command);
    await addCommands(command, subcommands, args);
  }
}

/** Takes effect as it is parsed. */
function limit(text: string): string {
  const [name = "", value = ""] = text.split("=");
  const problem = setLimit(name, Number(value));
  if (problem) throw new InvalidArgumentError(`It must be NAME=VALUE, and ${problem}.`);
  return text;
}

/** Given `args`, it loads only the commands that they name, which keeps `samerun --help` quick. */
export async function buildProgram(args?: string[]): Promise<Command> {
  const program = new Command("samerun")
    .description("Re-execute archived agent runs, with no model calls, and say match, difference or unknown.")
    .version(packageVersion())
    .option("--limit <name=value>", "raise a limit on input, such as line=256 (repeatable)", limit)
    .showHelpAfterError("(--help lists the options)")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride();
  await addCommands(program, COMMANDS, args);
  return program;
}

/** Prints what went wrong, without a stack trace, and gives the exit code. */
function reportFailure(error: unknown, args: string[]): number {
  const lines = [`samerun: ${messageOf(error)}`];
  if (error instanceof NoSandboxError)
    lines.push(`  ${shellCommand(["samerun", ...args.map(withoutPassword), "--no-sandbox"])}`);
  if (!(error instanceof InputError || error instanceof StoreError || error instanceof ReplayError)) {
    const stack = process.env.SAMERUN_DEBUG && error instanceof Error ? error.stack : undefined;
    lines.push(stack ?? "This is a fault in samerun. SAMERUN_DEBUG=1 shows where it happened.");
  }
  tell(lines.join("\n"));
  return error instanceof InputError ? EXIT.badInput : EXIT.ourFailure;
}

export async function run(args: string[]): Promise<void> {
  // A reader such as `head` may leave early; that is no failure of ours.
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? undefined : EXIT.ourFailure),
  );
  try {
    const program = await buildProgram(args);
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
    else process.exitCode = reportFailure(error, args);
  }
}
