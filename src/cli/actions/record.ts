import { playLive } from "../../record/agent/live-run.js";
import { type BatchResult, playScript, recordAll } from "../../record/batch.js";
import { DrivenRecorder } from "../../record/driven.js";
import { modelTask, readRuns, readTools, scriptedRun } from "../../record/inputs.js";
import { Recorder } from "../../record/recorder.js";
import { InputError } from "../../support/errors.js";
import { linesOf } from "../../support/lines.js";
import { plural } from "../../support/text.js";
import type { RecordFlags } from "../commands/record.js";
import { configured } from "../config.js";
import { EXIT } from "../exit-codes.js";
import { endpointOf, usageLine } from "../model-options.js";
import { joinLines, printJson, printLines } from "../print.js";
import { Progress, tell } from "../progress.js";
import { environmentOf, executionOf } from "../requests.js";
import { refuseFlags } from "../stray-flags.js";
import { exitOnInterrupt, RECORDING_KEPT } from "./interrupt.js";

const PROBLEMS_TO_SHOW = 10;

type Summary = BatchResult & { tokens?: { input: number; output: number } };

function batchOptions({ jobs, resume }: RecordFlags) {
  return { jobs, resume, progress: (total: number) => new Progress(total, "runs") };
}

async function scripted(recorder: Recorder, file: string, flags: RecordFlags): Promise<Summary> {
  const runs = await readRuns(file, scriptedRun);
  return recordAll(recorder, { ...batchOptions(flags), runs, play: playScript });
}

async function live(recorder: Recorder, file: string, name: string, flags: RecordFlags): Promise<Summary> {
  const model = await endpointOf(name, flags);
  const runs = await readRuns(file, modelTask);
  const tools = flags.tools === undefined ? undefined : await readTools(flags.tools);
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
    if (text.trim()) process.stdout.write(`${JSON.stringify(await driver.answer(text, line))}\n`);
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

export async function record(input: string[], flags: RecordFlags): Promise<number> {
  const { out, environment, control, rows, resume, model } = flags;
  const [file = "", ...others] = input;
  if (others.length > 0) throw new InputError("record takes one file. For an MCP server, put -- before its command.");
  if (model !== undefined && file === "-") throw new InputError("--model takes its tasks from a file, not from stdin");
  if (model === undefined) refuseFlags(flags, ["baseUrl", "tools"], "needs --model NAME");
  refuseFlags(flags, ["id"], "is for an MCP session; other runs bring their own ids.");

  const config = await configured(flags);
  const options = { ...environmentOf(config), ...executionOf(config), settings: config.set, progress: tell };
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
