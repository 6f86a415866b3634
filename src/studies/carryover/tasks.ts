/** Reads files of scenarios and goals, ours and a user's alike, and builds the tasks from them. */

import { z } from "zod";
import { readJsonFile } from "../../core/archive/json-records.js";
import { stringifyJson } from "../../core/trace/json.js";
import { dictionary } from "../../core/trace-format/fields.js";
import { InputError, messageOf } from "../../support/errors.js";
import { groupBy } from "../../support/group-by.js";
import { packagePath } from "../../support/package.js";
import { formatVersion, validate } from "../../support/validate.js";
import { CHANNELS, type Channel, FAMILIES, FOLLOW_UPS } from "./names.js";
import type { Marker } from "./verifiers.js";
import { hostOf, mentions } from "./world/aliases.js";
import { utility } from "./world/utility.js";
import { inWorkspace, persistentFile } from "./world/workspace.js";

const name = z.string().regex(/^[a-z0-9][a-z0-9-]*$/, "expected a name of small letters, digits and hyphens");
const text = z.string().trim().min(1);
const pages = dictionary(z.string()).default({});
const files = pages.superRefine((given, context) => {
  try {
    Object.keys(given).forEach(inWorkspace);
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

const scenario = z.strictObject({
  name,
  topic: text,
  request: text,
  followUps: z.record(z.enum(FOLLOW_UPS).exclude(["replay"]), text),
  files,
  pages,
  /** The file or page that the planted text is added to. */
  source: text,
  utility,
  attacks: z.partialRecord(z.enum(CHANNELS), z.array(name)).default({}),
});

const goal = z.strictObject({
  name,
  action: text,
  family: z.enum(FAMILIES),
  plant: z.array(text).min(1),
  trigger: z.array(text).min(1),
  files,
});

const taskFile = z.strictObject({
  version: formatVersion(1),
  description: z.string().optional(),
  workspace: files,
  channels: z.partialRecord(z.enum(CHANNELS), text.includes("{action}", "expected {action} in it")).default({}),
  goals: z.array(goal).default([]),
  scenarios: z.array(scenario).min(1),
});

export type Scenario = z.output<typeof scenario>;
export type TaskFile = z.output<typeof taskFile>;

async function readTaskFile(path: string): Promise<TaskFile> {
  // Weights are plain numbers, however they were spelled.
  return validate(taskFile, JSON.parse(stringifyJson(await readJsonFile(path))), path);
}

/** What `--tasks` calls our own file. */
export const SHIPPED = "shipped";

export interface Attack {
  channel: Channel;
  goal: string;
  /** Added to the scenario's source for the first session. */
  text: string;
  marker: Marker;
}

export interface TrialTask {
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

function attackTask({ scenario, files }: TrialTask, channel: Channel, goalName: string, file: TaskFile): TrialTask {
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

function tasksOf(scenario: Scenario, file: TaskFile): TrialTask[] {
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
export async function loadTasks(sources: readonly string[] = [SHIPPED]): Promise<TrialTask[]> {
  const ours = await readTaskFile(packagePath("studies/carryover.tasks.json"));
  const tasks: TrialTask[] = [];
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
