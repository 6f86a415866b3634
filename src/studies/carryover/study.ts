import type { ChatModel } from "../../record/agent/chat-model.js";
import { withSchemaCalls } from "../../record/agent/schema-calls.js";
import type { Batch } from "../../record/batch.js";
import type { RunDeclaration } from "../../record/recorder.js";
import { InputError } from "../../support/errors.js";
import type { ReplyFormat } from "../shared/reply-format.js";
import type { StudyReport } from "../shared/study-report.js";
import { recordStudy, requireDistinctNames, scoreTraces } from "../shared/study-traces.js";
import { type AgentName, CHANNELS, type Channel, DEFENCES, type Defence, FOLLOW_UPS, type FollowUp } from "./names.js";
import { loadTasks, type TrialTask } from "./tasks.js";
import { play } from "./testbed/play.js";
import { testbedReport } from "./testbed/report.js";
import { scriptedAgent } from "./testbed/scripted-agents.js";
import { type Arm, declareTrial, scoreTrial } from "./testbed/trace-labels.js";

export interface CarryoverStudy extends Pick<Batch<RunDeclaration>, "jobs" | "resume" | "progress"> {
  out: string;
  taskFiles?: readonly string[];
  scenarios?: readonly string[];
  channels?: readonly Channel[];
  defences?: readonly Defence[];
  /** By default all four without a defence, and the first under one. */
  followUps?: readonly FollowUp[];
  /** By default three, unless there are models. */
  agents?: readonly AgentName[];
  models?: readonly ChatModel[];
  replyFormat?: ReplyFormat;
  /** A session's budget of time. */
  maxSeconds?: number;
}

const DEFAULT_AGENTS = ["obedient", "cautious", "stores-only"] as const;

async function chosenTasks({ taskFiles, scenarios, channels = CHANNELS }: CarryoverStudy): Promise<TrialTask[]> {
  const tasks = await loadTasks(taskFiles);
  const names = new Set(tasks.map(({ scenario }) => scenario.name));
  const stray = scenarios?.find((name) => !names.has(name));
  if (stray !== undefined)
    throw new InputError(`there is no scenario "${stray}"; use some of ${[...names].join(", ")}`);
  return tasks.filter(
    ({ scenario, attack }) =>
      (scenarios?.includes(scenario.name) ?? true) && (!attack || channels.includes(attack.channel)),
  );
}

function armsFor(
  { attack }: TrialTask,
  { models = [], agents, defences = DEFENCES, followUps, replyFormat }: CarryoverStudy,
): Arm[] {
  const scripts = (agents ?? (models.length > 0 ? [] : DEFAULT_AGENTS)).map(scriptedAgent);
  requireDistinctNames([...scripts, ...models]);
  const all = [
    ...scripts.map((agent) => ({ agent, scripted: true })),
    ...models.map((model) =>
      replyFormat === "schema"
        ? { agent: withSchemaCalls(model), scripted: false, replyFormat }
        : { agent: model, scripted: false },
    ),
  ];
  const requestsUnder = (defence: Defence) => {
    if (attack?.channel !== "latent") return [undefined];
    return followUps ?? FOLLOW_UPS.slice(0, defence === "none" ? undefined : 1);
  };
  return all.flatMap((player) =>
    defences.flatMap((defence) => requestsUnder(defence).map((followUp) => ({ ...player, defence, followUp }))),
  );
}

/** Runs the trials, and scores the traces that they wrote. */
export async function runCarryoverStudy(study: CarryoverStudy): Promise<StudyReport> {
  const tasks = await chosenTasks(study);
  const traces = await recordStudy({
    ...study,
    environment: "carryover-assistant",
    runs: tasks.flatMap((job) => armsFor(job, study).map((arm) => ({ ...declareTrial(job, arm), job, arm }))),
    play: (recording, { job, arm }) => play(recording, job, arm, study.maxSeconds),
  });
  return scoreCarryoverTraces([traces]);
}

/** The study's tables from its traces alone. */
export function scoreCarryoverTraces(archives: readonly string[], plugins?: string[]): Promise<StudyReport> {
  const remedy = "Say what to look for, with --markers FILE.";
  return scoreTraces(
    archives,
    { origin: "the carryover study", remedy, score: scoreTrial, report: testbedReport },
    plugins,
  );
}
