import { scoreCarryoverLogs } from "../../studies/carryover/logs/report.js";
import { runCarryoverStudy, scoreCarryoverTraces } from "../../studies/carryover/study.js";
import { InputError } from "../../support/errors.js";
import { usageLine } from "../model-options.js";
import { tell } from "../progress.js";
import { refuseFlags } from "../stray-flags.js";
import type { CarryoverFlags } from "./carryover-command.js";
import { prepareRecording, presentStudy } from "./common.js";

const TRIAL_FLAGS = [
  "tasks",
  "scenario",
  "channel",
  "defence",
  "followUp",
  "agent",
  "model",
  "resume",
  "roundTimeout",
] as const;

async function score(archives: string[], flags: CarryoverFlags) {
  refuseFlags(flags, TRIAL_FLAGS, `is for running the trials; leave it out to score ${archives[0]}`);
  if (flags.markers !== undefined) return scoreCarryoverLogs(archives, flags.markers, flags.workspace);
  return scoreCarryoverTraces(archives).catch((error) => {
    if (!(error instanceof InputError && error.message.startsWith("no cases"))) throw error;
    throw new InputError(`${error.message}\nNanobot's and Hermes's logs are read only with --markers FILE.`);
  });
}

export async function carryover(archives: string[], flags: CarryoverFlags): Promise<number> {
  if (flags.workspace !== undefined && flags.markers === undefined)
    throw new InputError("--workspace needs --markers FILE");
  if (archives.length > 0) return presentStudy(await score(archives, flags), flags);
  if (flags.markers !== undefined) {
    throw new InputError("--markers needs logs to score: samerun study carryover LOGS --markers FILE");
  }

  // The paper's models run at temperature 0.
  const recording = await prepareRecording("carryover", { temperature: 0, ...flags });
  const report = await runCarryoverStudy({
    ...recording,
    taskFiles: flags.tasks,
    scenarios: flags.scenario?.map((name) => name.toLowerCase()),
    channels: flags.channel,
    defences: flags.defence,
    followUps: flags.followUp,
    agents: flags.agent,
    maxSeconds: flags.roundTimeout,
  });
  for (const model of recording.models) tell(usageLine(model));
  return presentStudy(report, flags, recording.out);
}
