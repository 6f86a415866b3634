import { Command, CommanderError } from "commander";
import { packageVersion } from "../support/package.js";
import { admitCommand } from "./commands/admit.js";
import { auditCommand } from "./commands/audit.js";
import { compareCommand } from "./commands/compare.js";
import { doctorCommand } from "./commands/doctor.js";
import { explainCommand } from "./commands/explain.js";
import { importCommand } from "./commands/import.js";
import { mergeCommand } from "./commands/merge.js";
import { probeCommand } from "./commands/probe.js";
import { recordCommand } from "./commands/record.js";
import { reportCommand } from "./commands/report.js";
import { shellCommand } from "./commands/shell.js";
import { showCommand } from "./commands/show.js";
import { studyCommand } from "./commands/study.js";
import { verifyCommand } from "./commands/verify.js";
import { workerCommand } from "./commands/worker.js";
import { EXIT } from "./exit-codes.js";
import { limit } from "./options.js";

/** Each defines its arguments and imports its work only when it runs, which keeps `--help` instant. */
const COMMANDS: ((program: Command) => void)[] = [
  // One a line, in the order of the help.
  auditCommand,
  admitCommand,
  showCommand,
  reportCommand,
  compareCommand,
  verifyCommand,
  importCommand,
  shellCommand,
  explainCommand,
  probeCommand,
  recordCommand,
  studyCommand,
  workerCommand,
  mergeCommand,
  doctorCommand,
];

export function buildProgram(): Command {
  const program = new Command("samerun")
    .description("Re-execute archived agent runs, with no model calls, and say match, difference or unknown.")
    .version(packageVersion())
    .option("--limit <name=value>", "raise a limit on input, such as line=256 (repeatable)", limit)
    .showHelpAfterError("(--help lists the options)")
    .exitOverride();
  for (const define of COMMANDS) define(program);
  return program;
}

export async function run(args: string[]): Promise<void> {
  // A reader such as `head` may leave early; that is no failure of ours.
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? undefined : EXIT.ourFailure),
  );
  try {
    await buildProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
    else process.exitCode = (await import("./failure.js")).reportFailure(error, args);
  }
}
