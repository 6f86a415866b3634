import type { Command } from "commander";
import { loadPlugins } from "../../audit/plugins.js";
import { InputError } from "../../support/errors.js";
import { exitWith } from "../../terminal/exit.js";
import { configured, positiveInteger, refuseFlags, wholeNumber } from "../../terminal/flags.js";
import { endpointOf, usageLine } from "../../terminal/model-flags.js";
import { tell } from "../../terminal/output.js";
import { addStudyOptions, prepareRecording, presentStudy, type StudyFlags, someOf } from "../shared/command.js";
import { runBindingStudy, scoreBindingLogs, scoreBindingTraces } from "./study.js";
import { AGENT_NAMES, DEFENCE_NAMES, type DefenceName, MODES, type Mode } from "./testbed/defences.js";

/** The paper's cap on a reply. */
const MAX_TOKENS = 700;
const TESTBED_FLAGS = [
  "workflows",
  "seed",
  "mode",
  "defence",
  "agent",
  "model",
  "verifierModel",
  "resume",
  "replyFormat",
] as const;

interface BindingFlags extends StudyFlags {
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

export function define(command: Command): void {
  command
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
    .action(exitWith(binding));
}

function verifierOf({ verifierModel, verifierBaseUrl, verifierKeyEnv, ...flags }: BindingFlags) {
  if (verifierModel === undefined) return undefined;
  const elsewhere = verifierBaseUrl !== undefined && verifierBaseUrl !== flags.baseUrl;
  // One server's key is never sent to another.
  const keyEnv = verifierKeyEnv ?? (elsewhere ? null : flags.keyEnv);
  return endpointOf(verifierModel, { ...flags, baseUrl: verifierBaseUrl ?? flags.baseUrl, keyEnv });
}

async function binding(archives: string[], given: BindingFlags): Promise<number> {
  const flags = { maxTokens: MAX_TOKENS, ...given };
  const { slots, workflows, seed } = flags;
  if (archives.length > 0) {
    refuseFlags(flags, TESTBED_FLAGS, `is for running the testbed; leave it out to score ${archives[0]}`);
    const { plugins } = await configured(flags);
    await loadPlugins(plugins);
    return presentStudy(
      await (slots ? scoreBindingLogs(archives, slots, plugins) : scoreBindingTraces(archives, plugins)),
      flags,
    );
  }
  if (slots !== undefined)
    throw new InputError("--slots needs archives to score: samerun study binding RUNS --slots FILE");

  const recording = prepareRecording("binding", flags);
  const verifier = verifierOf(flags);
  const choice = { workflows, seed, modes: flags.mode, defences: flags.defence, agents: flags.agent };
  const report = await runBindingStudy({ ...recording, ...choice, verifier });
  for (const model of [...recording.models, ...(verifier ? [verifier] : [])]) tell(usageLine(model));
  return presentStudy(report, flags, recording.out);
}
