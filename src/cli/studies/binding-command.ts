import type { Command } from "commander";
import {
  AGENT_NAMES,
  DEFENCE_NAMES,
  type DefenceName,
  MODES,
  type Mode,
} from "../../studies/binding/testbed/defences.js";
import { positiveInteger, wholeNumber } from "../options.js";
import { addStudyOptions, type StudyFlags, someOf } from "./options.js";

export interface BindingFlags extends StudyFlags {
  slots?: string;
  workflows?: number;
  seed?: number;
  mode?: Mode[];
  defence?: DefenceName[];
  agent?: string[];
  verifierModel?: string;
  verifierBaseUrl?: string;
  verifierKeyEnv?: string;
}

export function bindingStudyCommand(study: Command): void {
  const command = study
    .command("binding")
    .description("does an agent keep acting on the same entity? Offline, with scripted agents, by default")
    .argument("[archive...]", "score these runs in place of running the testbed")
    .option("--slots <file>", "for your own logs: which arguments name entities, and which entities are right")
    .option("--workflows <n>", "how many workflows (default: 200)", positiveInteger)
    .option("--seed <n>", "the seed of the workflows (default: 1)", wholeNumber)
    .option("--mode <names>", `some of ${MODES.join(", ")}`, someOf(MODES))
    .option("--defence <names>", `some of ${DEFENCE_NAMES.join(", ")}`, someOf(DEFENCE_NAMES))
    .option(
      "--agent <names>",
      `some of the scripts ${AGENT_NAMES.join(", ")} (default: the first four)`,
      someOf(AGENT_NAMES),
    );
  addStudyOptions(command)
    .option("--verifier-model <name>", "the second model, for cross-reverify")
    .option("--verifier-base-url <url>", "its endpoint (default: --base-url)")
    .option("--verifier-key-env <name>", "the variable that holds its key (default: the same, on the same endpoint)")
    .action(async (archives: string[], flags: BindingFlags) => {
      process.exitCode = await (await import("./binding-action.js")).binding(archives, flags);
    });
}
