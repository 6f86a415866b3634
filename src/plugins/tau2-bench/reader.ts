import { z } from "zod";
import {
  type Archived,
  type ArchiveFile,
  type Format,
  foreignCallIn,
  InputError,
  isJsonObject,
  type Json,
  listAt,
  memberOf,
  type ReadItem,
  scalarText,
  schemas,
  type Trace,
  validate,
} from "../../plugin.js";
import { message, readConversation } from "./conversation.js";
import { fitOf, rewardInfo, verdictOf } from "./grading.js";
import { taskOf } from "./task.js";

const name = schemas.json.transform(scalarText).pipe(z.string().min(1, "expected a name or a number"));
const word = z.string().trim().toLowerCase();

const resultsSchema = z.object({
  info: z.object({
    git_commit: word.nullish(),
    agent_info: z.object({ implementation: word, llm: z.string().nullish() }),
    environment_info: z.object({ domain_name: word, policy: z.string().nullish() }),
  }),
  tasks: z.array(schemas.object),
  simulations: z.array(schemas.json),
});

const simulationSchema = z.object({
  id: name,
  task_id: name,
  termination_reason: word,
  reward_info: rewardInfo.nullish(),
  messages: z.array(message).nullish(),
});

type Info = z.output<typeof resultsSchema>["info"];
type Simulation = z.output<typeof simulationSchema>;
type Tasks = Map<string, Json>;

function archivedOf({ termination_reason: ending, reward_info: info }: Simulation): Archived {
  const state = "tau2-bench archives no state, only whether it was the goal's";
  if (!info) return { absent: { state, verdict: "the run was never graded" } };
  if (info.reward === 0 && ending !== "user_stop" && ending !== "agent_stop") {
    return { absent: { state, verdict: "the run ended early; its reward of 0 is a default" } };
  }
  return { absent: { state }, verdict: verdictOf(info) };
}

/** For each run that may not be of the task that it names, why. One wrong label puts unconfirmed ones in doubt too. */
function labelDoubts(simulations: Simulation[], tasks: Tasks): Map<Simulation, string> {
  const doubts = new Map<Simulation, string>();
  const unconfirmed: Simulation[] = [];
  for (const each of simulations) {
    const { reward_info: info, task_id: label } = each;
    const task = tasks.get(label);
    const fit = info && task ? fitOf(info, task) : "unclear";
    if (fit === "unclear") unconfirmed.push(each);
    if (!info || fit !== "differs") continue;
    const [real, another] = [...tasks].filter(([, other]) => fitOf(info, other) === "fits");
    const whose = real && !another ? `task ${real[0]}` : "another task";
    doubts.set(each, `the run is mislabelled: it names task ${label}, but its checks are those of ${whose}`);
  }
  const byAssociation = "other runs of its file are mislabelled, and its own checks do not confirm its task label";
  if (doubts.size > 0) for (const each of unconfirmed) doubts.set(each, byAssociation);
  return doubts;
}

function traceOf(file: ArchiveFile, info: Info, tasks: Tasks, simulation: Simulation, doubt?: string): Trace {
  const { id, task_id, termination_reason: ending, messages } = simulation;
  const { domain_name: domain, policy } = info.environment_info;
  const { conversation, ...calls } = readConversation(messages ?? [], `simulation ${id}`);
  const definition = tasks.get(task_id);
  const startsVary = () => [...tasks.values()].some((task) => memberOf(task, "initial_state"));
  const isSolo = info.agent_info.implementation === "llm_agent_solo";
  const ticket = isSolo ? scalarText(memberOf(definition, "ticket")) : "";
  return {
    id: `tau2-bench/${file.stem}/${id}`,
    source: file.source,
    family: `${domain}-${task_id}`,
    ...(info.agent_info.llm && { model: info.agent_info.llm }),
    archive: file.path,
    environment: "tau2-bench",
    ...(info.git_commit && { release: info.git_commit }),
    task: taskOf({ id: task_id, definition, ending, conversation, doubt }),
    settings: { domain, solo: isSolo },
    ...calls,
    ...(doubt && startsVary() && { stepsUnknown: `its starting state is not known, since ${doubt}`, gapAfter: 0 }),
    archived: archivedOf(simulation),
    conversation: [
      ...(policy ? [{ role: "system", text: policy } as const] : []),
      ...(ticket ? [{ role: "user", text: ticket } as const] : []),
      ...conversation,
    ],
    apps: [domain],
  };
}

function parseSimulation(value: Json, place: string): Simulation {
  const foreign = listAt(value, "messages").map(foreignCallIn).find(Boolean);
  if (foreign) throw new InputError(`${place}: a message has "${foreign.slice(0, 60)}", which is no call of tau2's`);
  if (listAt(value, "ticks").length > 0) throw new InputError(`${place}: it is a voice run, and only text is replayed`);
  return validate(simulationSchema, value, place);
}

function orProblem<Value>(work: () => Value): Value | InputError {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

function* readResults(file: ArchiveFile, value: Json, place: string): Generator<ReadItem> {
  const results = validate(resultsSchema, value, place);
  if (results.simulations.length === 0) throw new InputError(`${place}: the list "simulations" is empty`);
  const tasks: Tasks = new Map(results.tasks.map((task) => [scalarText(task.id), task]));
  const parsed = results.simulations.map((each, at) => orProblem(() => parseSimulation(each, `simulation ${at + 1}`)));
  const doubts = labelDoubts(
    parsed.flatMap((each) => (each instanceof InputError ? [] : [each])),
    tasks,
  );
  const example = [...doubts.values()][0];
  if (example) {
    const count = `${doubts.size} of ${parsed.length} runs`;
    yield { warning: `${count} are not graded again, since their task labels do not fit. In the first, ${example}` };
  }
  for (const each of parsed) {
    const trace =
      each instanceof InputError ? each : orProblem(() => traceOf(file, results.info, tasks, each, doubts.get(each)));
    yield trace instanceof InputError ? { unreadable: `${trace.message}. Mend or remove this simulation.` } : { trace };
  }
}

/** The results files that `tau2 run` writes. */
export const tau2BenchFormat: Format = {
  name: "tau2-bench",
  description: "tau2-bench results",

  async detect(file) {
    if (/^\s*\{\s*"timestamp":\s*"[^"]*",\s*"info":\s*\{\s*"git_commit"/.test(await file.head())) return "archive";
    const [first] = [await file.first()].flat();
    return isJsonObject(first) && "simulations" in first && "tasks" in first ? "archive" : undefined;
  },

  async *read(file) {
    for await (const row of file.rows()) {
      if ("error" in row) yield { unreadable: `${row.error}; restore the file, or remove it` };
      else yield* readResults(file, row.value, `line ${row.line}`);
    }
  },
};
