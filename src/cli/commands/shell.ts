import { createInterface } from "node:readline";
import type { Command } from "commander";
import { Branch } from "../../analyses/probe/branch.js";
import { Shell } from "../../analyses/probe/shell.js";
import { Censored } from "../../core/environment/session.js";
import { executionOf } from "../../core/store/plan.js";
import { InputError } from "../../support/errors.js";
import { plural, printable } from "../../support/text.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import { addExecutionOptions, addPluginOption, type Flags, wholeNumber } from "../../terminal/flags.js";
import { print, tell } from "../../terminal/output.js";
import { describeWitness } from "../witness-text.js";

interface ShellFlags extends Flags {
  at?: number;
  control?: string;
}

export function define(command: Command): void {
  command
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .argument("<case>", "a case's id, or its end")
    .option("--at <n>", "how many steps to restore (default: all)", wholeNumber)
    .option("--control <name>", "one that the audit ran (default: its first)");
  addExecutionOptions(addPluginOption(command)).action(exitWith(shell));
}

async function say(text: string): Promise<void> {
  if (text.trimEnd()) await print([`${printable(text.trimEnd())}\n`]);
}

function greeting({ trace, at, control, fidelity }: Branch): string {
  const restored = `Restored ${trace.id} to step ${at} of ${trace.steps.length}, under ${control}.`;
  if (fidelity.outcome === "match") {
    return `${restored}\nThe prefix is faithful: ${plural(at, "step")} printed what the archive holds.`;
  }
  if (fidelity.outcome === "unknown")
    return `${restored}\nWhether the prefix is faithful is unknown: ${fidelity.reason}`;
  return `${restored}\nThe prefix is not faithful: ${fidelity.check} differs ${describeWitness(fidelity.witness, trace)}`;
}

async function converse(shell: Shell): Promise<void> {
  const terminal = Boolean(process.stdin.isTTY);
  const lines = createInterface({ input: process.stdin, output: terminal ? process.stdout : undefined });
  let open = true;
  const prompt = () => {
    lines.setPrompt(shell.prompt);
    if (open) lines.prompt();
  };
  lines.on("close", () => (open = false)).on("SIGINT", () => process.exit(EXIT.interrupted));
  if (terminal) await say("Type .help for what you can do.");
  prompt();
  try {
    for await (const line of lines) {
      if (line.trim() === ".exit") break;
      try {
        await say(await shell.take(line));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        tell(error.message);
      }
      prompt();
    }
  } finally {
    lines.close();
  }
}

async function shell(folder: string, id: string, flags: ShellFlags): Promise<number> {
  const branch = await Branch.open(folder, id, {
    at: flags.at,
    control: flags.control,
    plugins: flags.plugins,
    ...executionOf(flags),
    progress: tell,
  });
  try {
    await say(greeting(branch));
    await converse(new Shell(branch));
    return EXIT.done;
  } catch (error) {
    if (!(error instanceof Censored)) throw error;
    tell(`The branch has ended (${error.censor.ending}): ${error.message}`);
    return EXIT.unknown;
  } finally {
    await branch.close();
  }
}
