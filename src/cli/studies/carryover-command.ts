import type { Command } from "commander";
import {
  AGENTS,
  type AgentName,
  CHANNELS,
  type Channel,
  FOLLOW_UPS,
  type FollowUp,
  MAX_SECONDS,
} from "../../studies/carryover/names.js";
import { DEFENCES, type Defence } from "../../studies/carryover/world/names.js";
import { commaList, repeated, seconds } from "../options.js";
import { addStudyOptions, type StudyFlags, someOf } from "./options.js";

export interface CarryoverFlags extends StudyFlags {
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

export function carryoverStudyCommand(study: Command): void {
  const command = study
    .command("carryover")
    .description("what does text planted in an agent's memory do later? Offline, with scripted agents, by default")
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
    .action(async (archives: string[], flags: CarryoverFlags) => {
      process.exitCode = await (await import("./carryover-action.js")).carryover(archives, flags);
    });
}
