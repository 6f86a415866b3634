import { runBindingStudy, scoreBindingLogs, scoreBindingTraces } from "../../studies/binding/study.js";
import { InputError } from "../../support/errors.js";
import { endpointOf, usageLine } from "../model-options.js";
import { tell } from "../progress.js";
import { refuseFlags } from "../stray-flags.js";
import type { BindingFlags } from "./binding-command.js";
import { prepareRecording, presentStudy } from "./common.js";

/** The paper's cap on a reply. */
const MAX_TOKENS = 700;
const TESTBED_FLAGS = ["workflows", "seed", "mode", "defence", "agent", "model", "verifierModel", "resume"] as const;

function verifierOf({ verifierModel, verifierBaseUrl, verifierKeyEnv, ...flags }: BindingFlags) {
  if (verifierModel === undefined) return undefined;
  const elsewhere = verifierBaseUrl !== undefined && verifierBaseUrl !== flags.baseUrl;
  // One server's key is never sent to another.
  const keyEnv = verifierKeyEnv ?? (elsewhere ? null : flags.keyEnv);
  return endpointOf(verifierModel, { ...flags, baseUrl: verifierBaseUrl ?? flags.baseUrl, keyEnv });
}

export async function binding(archives: string[], given: BindingFlags): Promise<number> {
  const flags = { maxTokens: MAX_TOKENS, ...given };
  const { slots, workflows, seed } = flags;
  if (archives.length > 0) {
    refuseFlags(flags, TESTBED_FLAGS, `is for running the testbed; leave it out to score ${archives[0]}`);
    return presentStudy(await (slots ? scoreBindingLogs(archives, slots) : scoreBindingTraces(archives)), flags);
  }
  if (slots !== undefined)
    throw new InputError("--slots needs archives to score: samerun study binding RUNS --slots FILE");

  const recording = await prepareRecording("binding", flags);
  const verifier = await verifierOf(flags);
  const choice = { workflows, seed, modes: flags.mode, defences: flags.defence, agents: flags.agent };
  const report = await runBindingStudy({ ...recording, ...choice, verifier });
  for (const model of [...recording.models, ...(verifier ? [verifier] : [])]) tell(usageLine(model));
  return presentStudy(report, flags, recording.out);
}
