import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Command } from "commander";
import { Branch } from "../../analyses/probe/branch.js";
import { Shell } from "../../analyses/probe/shell.js";
import { Censored } from "../../core/environment/session.js";
import { executionOf } from "../../core/store/plan.js";
import { InputError } from "../../support/errors.js";
import { plural, printable } from "../../support/text.js";
import { abortOnInterrupt, EXIT, exitWith } from "../../terminal/exit.js";
import { addExecutionOptions, addPluginOption, type Flags, wholeNumber } from "../../terminal/flags.js";
import { print, tell } from "../../terminal/output.js";
import { describeWitness } from "../witness-text.js";

interface ShellFlags extends Flags {
  at?: number;
  control?: string;
  serve?: string;
}

export function define(command: Command): void {
  command
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .argument("<case>", "a run's id, or its end")
    .option("--at <n>", "how many steps to restore (default: all)", wholeNumber)
    .option("--control <name>", "one that the audit ran (default: R if the run needed it, else its first)")
    .option("--serve <file>", "be an MCP server on stdio, and save the agent's calls and the verdict in this file");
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

function requests({ conversation, request }: Branch): string[] {
  const first = conversation.find(({ role, text }) => role === "user" && text)?.text;
  return [...(first ? [`The user asked: ${first}`] : []), ...(request === first ? [] : [`And last: ${request}`])];
}

/** A client ends a server by closing its input, and sends a signal if it has not gone soon after. */
async function serve(branch: Branch, path: string): Promise<void> {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  const { BranchServer } = await import("../../analyses/branch/serve.js");
  branch.saveUnfinished(path);
  const served = new BranchServer(branch, path);
  const { signal, release } = abortOnInterrupt();
  const left = Promise.race([once(process.stdin, "end"), once(signal, "abort")]);
  try {
    await served.server.connect(new StdioServerTransport());
    await left;
    tell(`${await served.finish()} It is saved in ${path}.`);
  } finally {
    release();
    await served.server.close();
  }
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
    if (flags.serve === undefined) {
      await say([greeting(branch), ...requests(branch)].join("\n"));
      await converse(new Shell(branch));
    } else {
      tell(greeting(branch));
      await serve(branch, flags.serve);
    }
    return EXIT.done;
  } catch (error) {
    if (!(error instanceof Censored)) throw error;
    tell(`The branch has ended (${error.censor.ending}): ${error.message}`);
    return EXIT.unknown;
  } finally {
    await branch.close();
  }
}
