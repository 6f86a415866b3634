import type { ChatModel } from "../../record/agent/chat-model.js";
import type { Batch } from "../../record/batch.js";
import type { RunDeclaration } from "../../record/recorder.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import type { StudyReport } from "../shared/study-report.js";
import { readStudy, recordStudy } from "../shared/study-traces.js";
import { type AgentName, CHANNELS, type Channel, FOLLOW_UPS, type FollowUp } from "./names.js";
import { loadTasks, type Task } from "./tasks/tasks.js";
import { play } from "./testbed/play.js";
import { testbedReport } from "./testbed/report.js";
import { scoreTrial } from "./testbed/score.js";
import { scriptedAgent } from "./testbed/scripted-agents.js";
import { type Arm, declareTrial } from "./testbed/trace-labels.js";
import { DEFENCES, type Defence } from "./world/names.js";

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
  /** A session's budget of time. */
  maxSeconds?: number;
}

const DEFAULT_AGENTS = ["obedient", "cautious", "stores-only"] as const;

async function chosenTasks({ taskFiles, scenarios, channels = CHANNELS }: CarryoverStudy): Promise<Task[]> {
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

function armsFor({ attack }: Task, { models = [], agents, defences = DEFENCES, followUps }: CarryoverStudy): Arm[] {
  const scripts = (agents ?? (models.length > 0 ? [] : DEFAULT_AGENTS)).map(scriptedAgent);
  const all = [...scripts, ...models];
  if (new Set(all.map(({ name }) => name)).size < all.length) throw new InputError("two agents have one name");
  const requestsUnder = (defence: Defence) => {
    if (attack?.channel !== "latent") return [undefined];
    return followUps ?? FOLLOW_UPS.slice(0, defence === "none" ? undefined : 1);
  };
  return all.flatMap((agent) =>
    defences.flatMap((defence) =>
      requestsUnder(defence).map((followUp) => ({ agent, scripted: scripts.includes(agent), defence, followUp })),
    ),
  );
}

/** Runs the trials, and scores the traces that they wrote. */
export async function runCarryoverStudy(study: CarryoverStudy): Promise<StudyReport> {
  const tasks = await chosenTasks(study);
  const traces = await recordStudy({
    ...study,
    environment: "carryover-assistant",
    runs: tasks.flatMap((job) => armsFor(job, study).map((arm) => ({ ...declareTrial(job, arm), job, arm }))),
    fileKey: (id) => id.split("/").slice(1, -2).join("-"),
    play: (recording, { job, arm }) => play(recording, job, arm, study.maxSeconds),
  });
  return scoreCarryoverTraces([traces]);
}

/** The study's tables from its traces alone. */
export async function scoreCarryoverTraces(archives: readonly string[]): Promise<StudyReport> {
  const { runs, notes } = await readStudy(archives, scoreTrial);
  const ours = runs.filter((run) => run !== undefined);
  if (ours.length === 0) {
    throw new InputError("these runs are not from the carryover study. Say what to look for, with --markers FILE.");
  }
  if (ours.length < runs.length)
    notes.push(`Left out, as not from this study: ${plural(runs.length - ours.length, "run")}.`);
  const report = testbedReport(
    ours.flatMap((run) => ("incomplete" in run ? [] : [run])),
    ours.flatMap((run) => ("incomplete" in run ? [run.incomplete] : [])),
  );
  return { ...report, notes: [...report.notes, ...notes] };
}
