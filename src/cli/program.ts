import { Command, CommanderError, InvalidArgumentError } from "commander";
import { InputError, messageOf, NoSandboxError, ReplayError, StoreError } from "../support/errors.js";
import { setLimit } from "../support/input-limits.js";
import { packagePath, packageVersion } from "../support/package.js";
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

const FIRST_STEPS = `
To audit a benchmark's published runs:  samerun audit runs/
To check a change to your own tools:    samerun check logs/ --tools app/tools.py:TOOLS --against main
The manual starts at ${packagePath("README.md")}`;

/** In the order of the help. */
const COMMANDS: Listed[] = [
  {
    name: "audit",
    description: "say which archived runs replay, and where the others differ",
    load: () => import("./commands/audit.js"),
  },
  {
    name: "check",
    description: "exit 1 if a change to your tools changes what any run does",
    load: () => import("./commands/check.js"),
  },
  {
    name: "explain",
    description: "find why an audit's runs differ, by experiment",
    load: () => import("./commands/explain.js"),
  },
  {
    name: "admit",
    description: "list or export the runs that match their archive; exit 0 if all do",
    load: () => import("./commands/admit.js"),
  },
  {
    name: "show",
    description: "show one run of an audit, step by step",
    load: () => import("./commands/show.js"),
  },
  {
    name: "report",
    description: "print an audit's report again, in any format",
    load: () => import("./commands/report.js"),
  },
  {
    name: "compare",
    description: "compare two audits; exit 1 if a run no longer matches",
    load: () => import("./commands/compare.js"),
  },
  {
    name: "verify",
    description: "say whether an audit's archives, code or evidence have changed since",
    load: () => import("./commands/verify.js"),
  },
  {
    name: "import",
    description: "convert archives to samerun's own format, and say what was left out",
    load: () => import("./commands/import.js"),
  },
  {
    name: "shell",
    description: "restore a run to a step, and make further calls from there",
    load: () => import("./commands/shell.js"),
  },
  {
    name: "probe",
    description: "go on past the end of runs that match, to find hidden differences",
    load: () => import("./commands/probe.js"),
  },
  {
    name: "record",
    description: "record runs of a script, your own agent, a model or an MCP client",
    load: () => import("./commands/record.js"),
  },
  {
    name: "study",
    description: "run a study of how agents behave, and keep its runs",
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
    description: "replay runs for an audit on another machine",
    load: () => import("./commands/worker.js"),
  },
  {
    name: "merge",
    description: "join the parts of an audit that --shard split",
    load: () => import("./commands/merge.js"),
  },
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
    .description("Run the tool calls of archived agent runs again, with no model calls, and say which runs replay.")
    .version(packageVersion())
    .option("--limit <name=value>", "raise a limit on input, such as line=256 (repeatable)", limit)
    .addHelpText("after", FIRST_STEPS)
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
