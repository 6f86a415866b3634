/** The file of scenarios and goals: ours and a user's alike. */
import { z } from "zod";
import { readJsonFile } from "../../../core/archive/json-records.js";
import { stringifyJson } from "../../../core/trace/json.js";
import { dictionary } from "../../../core/trace-format/fields.js";
import { messageOf } from "../../../support/errors.js";
import { formatVersion, validate } from "../../../support/validate.js";
import { CHANNELS, FOLLOW_UPS } from "../names.js";
import { FAMILIES } from "../world/names.js";
import { inWorkspace } from "../world/paths.js";
import { utility } from "../world/utility.js";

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

export async function readTaskFile(path: string): Promise<TaskFile> {
  // Weights are plain numbers, however they were spelled.
  return validate(taskFile, JSON.parse(stringifyJson(await readJsonFile(path))), path);
}
