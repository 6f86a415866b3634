import type { ChatModel } from "../../record/agent/chat-model.js";
import type { Batch } from "../../record/batch.js";
import type { RunDeclaration } from "../../record/recorder.js";
import { InputError } from "../../support/errors.js";
import type { ReplyFormat } from "../shared/reply-format.js";
import type { StudyReport } from "../shared/study-report.js";
import { readStudy, recordStudy, requireDistinctNames, scoreTraces } from "../shared/study-traces.js";
import { logReader, logReport } from "./logs/report.js";
import { readSlotMap } from "./logs/slot-map.js";
import { modelAgent } from "./testbed/agent.js";
import { type Arm, DEFAULT_DEFENCES, type DefenceName, MODES, type Mode } from "./testbed/defences.js";
import { play } from "./testbed/play.js";
import { testbedReport } from "./testbed/report.js";
import { DEFAULT_AGENTS, oracle, SCRIPTED_AGENTS } from "./testbed/scripted-agents.js";
import { declareRun, scoreRun } from "./testbed/trace-labels.js";
import { generateWorkflows } from "./testbed/workflows.js";

export interface BindingStudy extends Pick<Batch<RunDeclaration>, "jobs" | "resume" | "progress"> {
  out: string;
  workflows?: number;
  seed?: number;
  modes?: readonly Mode[];
  defences?: readonly DefenceName[];
  /** Names of scripted agents. By default the paper's four, unless there are models. */
  agents?: readonly string[];
  models?: readonly ChatModel[];
  /** The second model. Without one, the scripted oracle serves scripted agents, and models go without. */
  verifier?: ChatModel;
  replyFormat?: ReplyFormat;
}

function armsOf({ models = [], verifier, ...study }: BindingStudy): Arm[] {
  const agentOf = (model: ChatModel) => modelAgent(model, study.replyFormat);
  const scripts = study.agents ? SCRIPTED_AGENTS.filter(({ name }) => study.agents?.includes(name)) : undefined;
  const agents = [...(scripts ?? (models.length > 0 ? [] : DEFAULT_AGENTS)), ...models.map(agentOf)];
  requireDistinctNames(agents);
  const lacksSecond = models.length > 0 && !verifier;
  if (lacksSecond && study.defences?.includes("cross-reverify")) {
    throw new InputError("the defence cross-reverify needs a second model: add --verifier-model NAME");
  }
  const defences = (mode: Mode) =>
    study.defences ?? DEFAULT_DEFENCES[mode].filter((name) => !(lacksSecond && name === "cross-reverify"));
  const second = verifier ? agentOf(verifier) : oracle;
  return agents.flatMap((agent) =>
    (study.modes ?? MODES).flatMap((mode) => defences(mode).map((defence) => ({ agent, mode, defence, second }))),
  );
}

/** Runs the testbed, and scores the traces that it wrote. */
export async function runBindingStudy(study: BindingStudy): Promise<StudyReport> {
  const workflows = generateWorkflows(study.workflows, study.seed);
  const arms = armsOf(study);
  // The runs of one workflow begin with the same text, which a server keeps in its cache if they come together.
  const runs = workflows.flatMap((workflow) => arms.map((arm) => ({ ...declareRun(workflow, arm), workflow, arm })));
  const traces = await recordStudy({
    ...study,
    environment: "binding-testbed",
    runs,
    play: (recording, { workflow, arm }) => play(recording, workflow, arm).then(() => undefined),
  });
  return scoreBindingTraces([traces]);
}

/** The testbed's tables from its traces alone. */
export function scoreBindingTraces(archives: readonly string[], plugins?: string[]): Promise<StudyReport> {
  const remedy = "Say where their calls name entities, with --slots FILE.";
  return scoreTraces(archives, { origin: "the testbed", remedy, score: scoreRun, report: testbedReport }, plugins);
}

/** The measures over any archives, by a slot map. */
export async function scoreBindingLogs(
  archives: readonly string[],
  slotsFile: string,
  plugins?: string[],
): Promise<StudyReport> {
  const map = await readSlotMap(slotsFile);
  const { runs, notes } = await readStudy(archives, logReader(map), plugins);
  const report = logReport(runs, map);
  return { ...report, notes: [...report.notes, ...notes] };
}
