import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import { runGate } from "../../analyses/check/check.js";
import { outcomeOfGate } from "../../analyses/check/result.js";
import { OPTIONS, toArguments } from "../../core/options.js";
import { toMarkdown } from "../../report/document/markdown.js";
import { toTerminal } from "../../report/document/terminal.js";
import { type GateCommand, gateDocument } from "../../report/formats/gate.js";
import { gateData, gateJunit } from "../../report/formats/gate-data.js";
import { baselineMasks } from "../../report/text/baseline-mask.js";
import { InputError, messageOf } from "../../support/errors.js";
import { EXIT, exitOnInterrupt, exitWith } from "../../terminal/exit.js";
import { addOptions, addReplayOptions, configured, type Flags } from "../../terminal/flags.js";
import { print, printJson, tell } from "../../terminal/output.js";

const EXITS = { same: EXIT.done, changed: EXIT.difference, unknown: EXIT.unknown };
const PROGRESS_MS = 10_000;

interface CheckFlags extends Flags {
  update?: boolean;
  against?: string;
  junit?: string;
  markdown?: string;
}

export function define(command: Command): void {
  command
    .argument("<archive...>", "files or folders of runs")
    .option("--update", "write the baseline, and so accept the code as it is")
    .option("--against <git-ref>", "compare with the code of this revision, in place of a baseline");
  const { baseline, json } = OPTIONS.commands;
  const repeat = { ...OPTIONS.audit.repeat, help: "replays of the old code, to see which words vary (default: 3)" };
  addOptions(command, { baseline: { ...baseline, conflicts: "against" }, repeat, json })
    .option("--junit <file>", "also write the result as JUnit XML")
    .option("--markdown <file>", "also add the result to this file, such as a job's summary");
  const { redact, showRestricted } = OPTIONS.disclosure;
  addOptions(addReplayOptions(command).optionsGroup("What the baseline holds:"), { redact, showRestricted });
  command.action(exitWith(check));
}

function commandOf(archives: string[], { cases, json: _, against, config, ...given }: CheckFlags): GateCommand {
  const own = Object.entries({ against, config }).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  return { words: ["check", ...archives, ...toArguments(given), ...own], selection: toArguments({ cases }) };
}

function save(path: string, text: string, write: typeof appendFileSync): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    write(path, text);
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${messageOf(error)}. Name another file.`);
  }
}

async function check(archives: string[], given: CheckFlags): Promise<number> {
  const flags = await configured(given);
  const { update, against, junit, markdown } = flags;
  const release = exitOnInterrupt("Interrupted. The baseline is as it was.");
  let [done, toldAt] = [0, performance.now()];
  function onRun(): void {
    done++;
    if (performance.now() - toldAt < PROGRESS_MS) return;
    toldAt = performance.now();
    tell(`${done} runs done`);
  }
  const maskFor = baselineMasks(flags);
  const result = await runGate({ archives, options: flags, update, against, maskFor, progress: tell, onRun }).finally(
    release,
  );
  const document = gateDocument(result, commandOf(archives, given));
  await (flags.json ? printJson(gateData(result)) : print([toTerminal(document)]));
  if (junit !== undefined) save(junit, gateJunit(result), writeFileSync);
  if (markdown !== undefined) save(markdown, toMarkdown(document), appendFileSync);
  return EXITS[outcomeOfGate(result)];
}
