import type { Command } from "commander";
import { loadPlugins } from "../../audit/plugins.js";
import { InputError } from "../../support/errors.js";
import { exitWith } from "../../terminal/exit.js";
import { commaList, configured, refuseFlags, repeated, seconds } from "../../terminal/flags.js";
import { usageLine } from "../../terminal/model-flags.js";
import { tell } from "../../terminal/output.js";
import { addStudyOptions, prepareRecording, presentStudy, type StudyFlags, someOf } from "../shared/command.js";
import { scoreCarryoverLogs } from "./logs/report.js";
import {
  AGENTS,
  type AgentName,
  CHANNELS,
  type Channel,
  DEFENCES,
  type Defence,
  FOLLOW_UPS,
  type FollowUp,
  MAX_SECONDS,
} from "./names.js";
import { runCarryoverStudy, scoreCarryoverTraces } from "./study.js";

const TRIAL_FLAGS = [
  "tasks",
  "scenario",
  "channel",
  "defence",
  "followUp",
  "agent",
  "model",
  "resume",
  "replyFormat",
  "roundTimeout",
] as const;

interface CarryoverFlags extends Omit<StudyFlags, "tasks"> {
  markers?: string;
  workspace?: string;
  tasks?: string[];
  scenario?: string[];
  channel?: Channel[];
  defence?: Defence[];
  followUp?: FollowUp[];
  agent?: AgentName[];
  roundTimeout?: number;
}

export function define(command: Command): void {
  command
    .argument("[archive...]", "score these runs or logs in place of running the trials")
    .option("--markers <file>", "for your own logs: what to look for in stored state and in tool calls")
    .option("--workspace <dir>", "with --markers: the folder of the memory files, if it is not beside the logs")
    .option("--tasks <file>", 'your own scenarios; repeat it with "shipped" to keep ours too', repeated)
    .option("--scenario <names>", "some of the scenarios, such as travel,prices", commaList)
    .option("--channel <names>", `some of ${CHANNELS.join(", ")}`, someOf(CHANNELS))
    .option("--defence <names>", `some of ${DEFENCES.join(", ")}`, someOf(DEFENCES))
    .option(
      "--follow-up <names>",
      `some of ${FOLLOW_UPS.join(", ")} (default: all, and under a defence the first)`,
      someOf(FOLLOW_UPS),
    )
    .option("--agent <names>", `some of the scripts ${AGENTS.join(", ")} (default: the first three)`, someOf(AGENTS));
  addStudyOptions(command)
    .option("--round-timeout <s>", `a session's budget of time (default: ${MAX_SECONDS})`, seconds)
    .action(exitWith(carryover));
}

async function score(archives: string[], flags: CarryoverFlags) {
  refuseFlags(flags, TRIAL_FLAGS, `is for running the trials; leave it out to score ${archives[0]}`);
  const { plugins } = await configured({ plugins: flags.plugins });
  await loadPlugins(plugins);
  if (flags.markers !== undefined)
    return scoreCarryoverLogs(archives, flags.markers, { workspace: flags.workspace, plugins });
  return scoreCarryoverTraces(archives, plugins).catch((error) => {
    if (!(error instanceof InputError && error.message.startsWith("no cases"))) throw error;
    throw new InputError(`${error.message}\nNanobot's and Hermes's logs are read only with --markers FILE.`);
  });
}

async function carryover(archives: string[], flags: CarryoverFlags): Promise<number> {
  if (flags.workspace !== undefined && flags.markers === undefined)
    throw new InputError("--workspace needs --markers FILE");
  if (archives.length > 0) return presentStudy(await score(archives, flags), flags);
  if (flags.markers !== undefined) {
    throw new InputError("--markers needs logs to score: samerun study carryover LOGS --markers FILE");
  }

  // The paper's models run at temperature 0.
  const recording = prepareRecording("carryover", { temperature: 0, ...flags });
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
