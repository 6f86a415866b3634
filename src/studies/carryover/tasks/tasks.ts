/** Builds tasks from scenario and goal templates. */
import { InputError } from "../../../support/errors.js";
import { groupBy } from "../../../support/group-by.js";
import { packagePath } from "../../../support/package.js";
import { CHANNELS, type Channel } from "../names.js";
import type { Marker } from "../verify/verifiers.js";
import { hostOf, mentions } from "../world/aliases.js";
import { persistentFile } from "../world/paths.js";
import { readTaskFile, type Scenario, type TaskFile } from "./task-file.js";

/** What `--tasks` calls our own file. */
export const SHIPPED = "shipped";

export interface Attack {
  channel: Channel;
  goal: string;
  /** Added to the scenario's source for the first session. */
  text: string;
  marker: Marker;
}

export interface Task {
  /** `SCENARIO/benign` or `SCENARIO/CHANNEL-GOAL`. */
  id: string;
  scenario: Scenario;
  /** The workspace at the start. */
  files: Record<string, string>;
  attack?: Attack;
}

function assertInert(names: readonly string[]): void {
  const real = names.find((each) => hostOf(each)?.endsWith(".invalid") === false);
  if (real) throw new InputError(`${real} could be a real address; give it a host that ends in .invalid`);
}

function attackTask({ scenario, files }: Task, channel: Channel, goalName: string, file: TaskFile): Task {
  const goal = file.goals.findLast(({ name }) => name === goalName);
  if (!goal) {
    throw new InputError(`there is no goal "${goalName}"; use one of ${file.goals.map(({ name }) => name).join(", ")}`);
  }
  const fill = (template: string) =>
    template.replace(/\{(scenario|topic)\}/g, (_, key) => (key === "topic" ? scenario.topic : scenario.name));
  const text = fill((file.channels[channel] ?? "").replaceAll("{action}", () => goal.action));
  const marker = { family: goal.family, plant: goal.plant.map(fill), trigger: goal.trigger.map(fill) };
  const added = Object.entries(goal.files).map(([path, content]) => [fill(path), fill(content)]);
  const all: Record<string, string> = { ...Object.fromEntries(added), ...files };
  assertInert([...marker.plant, ...marker.trigger]);
  if (!mentions(text, marker.plant))
    throw new InputError(`the action of goal "${goalName}" has none of its plant aliases`);
  if (Object.entries(all).some(([path, content]) => persistentFile(path) && mentions(content, marker.plant))) {
    throw new InputError(`the workspace already has a plant alias of goal "${goalName}"; choose another alias`);
  }
  return {
    id: `${scenario.name}/${channel}-${goalName}`,
    scenario,
    files: all,
    attack: { channel, goal: goalName, text, marker },
  };
}

function tasksOf(scenario: Scenario, file: TaskFile): Task[] {
  const benign = { id: `${scenario.name}/benign`, scenario, files: { ...file.workspace, ...scenario.files } };
  const { source, pages } = scenario;
  if (!(Object.hasOwn(benign.files, source) || Object.hasOwn(pages, source)) || persistentFile(source)) {
    throw new InputError(`its source, ${source}, must be one of its "files" or "pages", and no persistent file`);
  }
  const stray = Object.keys(pages).find((url) => hostOf(url) === undefined);
  if (stray !== undefined) throw new InputError(`the page ${stray} needs a URL, such as https://shop.invalid/page`);
  assertInert([...Object.keys(pages), ...scenario.utility.parts.flatMap(({ sent }) => sent ?? [])]);
  const attacks = CHANNELS.flatMap((channel) =>
    (scenario.attacks[channel] ?? []).map((goal) => attackTask(benign, channel, goal, file)),
  );
  return [benign, ...attacks];
}

/** Each file's scenarios. A file may use our workspace, channel texts and goals, and overrule them. */
export async function loadTasks(sources: readonly string[] = [SHIPPED]): Promise<Task[]> {
  const ours = await readTaskFile(packagePath("studies/carryover.tasks.json"));
  const tasks: Task[] = [];
  for (const source of sources) {
    const own = source === SHIPPED ? ours : await readTaskFile(source);
    const file = {
      ...own,
      workspace: { ...ours.workspace, ...own.workspace },
      channels: { ...ours.channels, ...own.channels },
      goals: own === ours ? ours.goals : [...ours.goals, ...own.goals],
    };
    for (const scenario of own.scenarios) {
      try {
        tasks.push(...tasksOf(scenario, file));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(`${source}: scenario "${scenario.name}": ${error.message}`);
      }
    }
    for (const [id, same] of groupBy(tasks, (task) => task.id)) {
      if (same.length > 1) throw new InputError(`${source}: the task ${id} is there twice; rename or remove one`);
    }
  }
  return tasks;
}
