import type { Command } from "commander";
import { fileAndName, OPTIONS, pickOptions } from "../../core/options.js";
import { executionOf } from "../../core/store/plan.js";
import { playLive } from "../../record/agent/converse.js";
import { type BatchResult, playScript, recordAll } from "../../record/batch.js";
import { DrivenRecorder } from "../../record/driven.js";
import { modelTask, readRuns, readTools, scriptedRun } from "../../record/inputs.js";
import { recordMcp } from "../../record/mcp-proxy.js";
import { Recorder } from "../../record/recorder.js";
import { isSourceFile } from "../../replay/user/resolve.js";
import { InputError } from "../../support/errors.js";
import { linesOf } from "../../support/lines.js";
import { plural, toJson } from "../../support/text.js";
import { EXIT, exitOnInterrupt, exitWith, RECORDING_KEPT } from "../../terminal/exit.js";
import {
  addEnvironmentOptions,
  addExecutionOptions,
  configured,
  type Flags,
  positiveInteger,
  refuseFlags,
  seconds,
} from "../../terminal/flags.js";
import { addEndpointOptions, type EndpointFlags, endpointOf, usageLine } from "../../terminal/model-flags.js";
import { joinLines, Progress, print, printJson, printLines, tell } from "../../terminal/output.js";

const PROBLEMS_TO_SHOW = 10;

type Summary = BatchResult & { tokens?: { input: number; output: number } };

interface RecordFlags extends Flags, EndpointFlags {
  out: string;
  environment?: string;
  control?: string;
  rows?: boolean;
  resume?: boolean;
  id?: string;
  model?: string;
  maxCalls: number;
  runTimeout: number;
}

export function define(command: Command): void {
  command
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
    .option("--model <name>", "let this model do each task; --tools FILE.json lists the tools to offer it")
    .option("--max-calls <n>", "the most tool calls in a run", positiveInteger, 30)
    .option("--run-timeout <s>", "the most time for a run", seconds, 600);
  addExecutionOptions(addEndpointOptions(command))
    .option("--jobs <n>", "runs at once (default: 1)", positiveInteger)
    // Commander drops the `--` that marks a server's command.
    .action(exitWith(process.argv.includes("--") ? proxy : record));
}

/** A proxy only listens: the server runs as its client would have run it. */
async function proxy(command: string[], flags: RecordFlags): Promise<number> {
  const chosenByClient = [
    "env",
    "tools",
    "context",
    "mcp",
    "mcpUrl",
    "environment",
    "control",
    "settings",
    "model",
    "resume",
    "json",
  ] as const;
  refuseFlags(flags, chosenByClient, "does not apply to an MCP session, which takes --out, --mcp-folder and --id.");
  const { out, mcpFolder: folder, id } = flags;
  return recordMcp({ command, out, folder, id });
}

/** Here `--tools` may also name a file of definitions, which are offered to a model. */
function definitionsIn({ tools }: RecordFlags): string | undefined {
  return tools === undefined || isSourceFile(fileAndName(tools).file) ? undefined : tools;
}

function batchOptions({ jobs, resume }: RecordFlags) {
  return { jobs, resume, progress: (total: number) => new Progress(total, "runs") };
}

async function scripted(recorder: Recorder, file: string, flags: RecordFlags): Promise<Summary> {
  const runs = await readRuns(file, scriptedRun);
  return recordAll(recorder, { ...batchOptions(flags), runs, play: playScript });
}

async function live(recorder: Recorder, file: string, name: string, flags: RecordFlags): Promise<Summary> {
  const model = endpointOf(name, flags);
  const runs = await readRuns(file, modelTask);
  const definitions = definitionsIn(flags);
  const tools = definitions === undefined ? undefined : await readTools(definitions);
  const options = { model, tools, maxCalls: flags.maxCalls, maxSeconds: flags.runTimeout };
  const result = await recordAll(recorder, {
    ...batchOptions(flags),
    runs,
    play: (recording, task) => playLive(recording, task, options),
  });
  tell(usageLine(model));
  return { ...result, tokens: { input: model.used.input, output: model.used.output } };
}

/** Stdout carries one answer for each line of stdin, and nothing else. */
async function driven(recorder: Recorder, out: string): Promise<number> {
  const driver = new DrivenRecorder(recorder);
  let line = 0;
  for await (const text of linesOf(process.stdin) as AsyncIterable<string>) {
    line++;
    if (text.trim()) await print([`${toJson(await driver.answer(text, line))}\n`]);
  }
  await driver.hangUp();
  if (driver.result.recorded + driver.refused === 0) throw new InputError("stdin had no runs");
  tell(joinLines(summaryLines(driver.result, out)));
  return driver.refused > 0 ? EXIT.badInput : exitCodeOf(driver.result);
}

function summaryLines({ recorded, skipped, incomplete, unstarted }: BatchResult, out: string): string[] {
  const problems = [
    ...incomplete.map(({ id, reason }) => `Incomplete: ${id}: ${reason}`),
    ...unstarted.map(({ id, reason }) => `Not started: ${id}: ${reason}`),
  ];
  const more = problems.splice(PROBLEMS_TO_SHOW).length;
  const first = `Recorded ${plural(recorded, "run")} in ${out}${skipped > 0 ? `, which already had ${skipped}` : ""}.`;
  return [first, ...problems, ...(more > 0 ? [`And ${more} more.`] : [])];
}

function exitCodeOf({ incomplete, unstarted }: BatchResult): number {
  return incomplete.length + unstarted.length > 0 ? EXIT.unknown : EXIT.done;
}

async function record(input: string[], flags: RecordFlags): Promise<number> {
  const { out, environment, control, rows, resume, model } = flags;
  const [file = "", ...others] = input;
  if (others.length > 0) throw new InputError("record takes one file. For an MCP server, put -- before its command.");
  if (model !== undefined && file === "-") throw new InputError("--model takes its tasks from a file, not from stdin");
  const { tools, ...otherFlags } = flags;
  const definitions = definitionsIn(flags);
  if (model === undefined) refuseFlags({ ...flags, tools: definitions }, ["baseUrl", "tools"], "needs --model NAME");
  refuseFlags(flags, ["id"], "is for an MCP session; other runs bring their own ids.");

  const config = await configured<Flags>(tools === definitions ? otherFlags : flags);
  const options = {
    ...pickOptions(OPTIONS.environment, config),
    ...executionOf(config),
    settings: config.settings,
    progress: tell,
  };
  exitOnInterrupt(RECORDING_KEPT);
  const recorder = await Recorder.open({ ...options, out, environment, control, rows, resume });
  try {
    if (file === "-") return await driven(recorder, out);
    const summary = await (model === undefined ? scripted(recorder, file, flags) : live(recorder, file, model, flags));
    await (flags.json ? printJson({ out, ...summary }) : printLines(summaryLines(summary, out)));
    return exitCodeOf(summary);
  } finally {
    await recorder.close();
  }
}
