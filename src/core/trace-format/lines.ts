/** The five kinds of line in a trace file. docs/reference/trace-format.md describes them. */
import { z } from "zod";
import { anyJson } from "../trace/json-schemas.js";
import { parseTime } from "../trace/time.js";
import { CHANNELS } from "../trace/trace.js";
import { count, dictionary, embeddedJson, embeddedObject, embeddedText, jsonSchemaOf, scalar } from "./fields.js";

export const TRACE_VERSION = 1;

const text = (description: string) => z.string().optional().describe(description);
const flag = (description: string) => z.boolean().optional().describe(description);

const message = z.strictObject({
  role: z.enum(["system", "user", "assistant"]),
  text: z.string().optional(),
  calls: z
    .array(z.strictObject({ step: z.int().positive(), shown: text("What the caller was given, if not the output.") }))
    .optional()
    .describe("The steps that the message issued."),
});

export const runLine = z
  .strictObject({
    samerun: z.literal(TRACE_VERSION).describe("The version of the format."),
    type: z.literal("run"),
    id: z.string().min(1),
    family: text("The group that the census counts it in. Defaults to the id."),
    model: text("The model that made the run."),
    taskId: text("What all runs of one task have in common. Defaults to the family."),
    environment: text("The name of a shipped environment. Without it, the user gives one."),
    release: text("Chooses among that environment's pinned runtimes."),
    task: embeddedJson.optional().describe("What the environment's constructor receives."),
    settings: dictionary(scalar).optional().describe("seed, clock, timezone, and the environment's own."),
    assumptions: z
      .array(
        z.strictObject({
          text: z.string(),
          setting: z
            .strictObject({ key: z.string(), value: scalar, candidates: z.array(scalar).max(16).optional() })
            .optional(),
        }),
      )
      .optional()
      .describe("What the original archive did not record."),
    restricted: flag("Its text may not be published."),
    synthetic: flag("Made by a script, not by a model."),
    conversation: z.array(message).optional().describe("What was said. It is never replayed."),
    tools: embeddedJson.optional().describe("The tools that the model was offered, as its API listed them."),
    annotations: embeddedObject.optional().describe("Kept with the run and never replayed."),
  })
  .describe("Starts a run.");

const stamp = z
  .string()
  .refine((time) => parseTime(time) !== undefined, "expected a time like 2025-01-31T09:00:00Z")
  .optional();

export const stepLine = z
  .strictObject({
    type: z.literal("step"),
    step: z.int().positive().describe("Counts from 1, without gaps."),
    turn: z.int().optional().describe("Steps with the same number were issued together."),
    tool: text("The tool called; for a cell, only a label."),
    arguments: embeddedText.optional().describe("The call's arguments: an object, unless the step is skipped."),
    code: text("The cell's code. A step has this, or tool and arguments."),
    output: text("What the step printed."),
    isError: flag("Whether the tool marked its output as an error, where its protocol has such a flag."),
    unknown: text("Why the output is not known. A step has this or output."),
    skip: text("Why the step cannot be replayed. It is a gap, unless it has no effect."),
    noEffect: flag("The skipped call is known to have changed nothing in the environment."),
    doubt: text("Why a replay may not do what the original did. The step is run and may match, but it is a gap."),
    timedOut: flag("The output is the environment's own timeout."),
    loggedAt: z
      .strictObject({ issued: stamp, answered: stamp })
      .optional()
      .describe("When the call was issued and answered, in ISO 8601. Control R keeps its clock near these."),
    exitCode: z.int().optional().describe("The exit code of a shell command."),
  })
  .describe("An action and what it printed.");

const table = z
  .strictObject({
    form: z.enum(["rows", "value"]).describe("The order of rows does not count; that of lists in a value does."),
    fingerprint: z.string().optional(),
    content: embeddedJson.optional(),
  })
  .refine((each) => each.fingerprint !== undefined || each.content !== undefined, 'needs "fingerprint" or "content"');

export const stateLine = z
  .strictObject({
    type: z.literal("state"),
    after: count.describe("How many steps had run."),
    whole: flag("These are all of the tables."),
    tables: dictionary(table),
  })
  .describe("The environment's state, before any oracle ran.");

export const noteLine = z
  .strictObject({ type: z.literal("note"), name: z.string(), value: anyJson })
  .describe("Adds a value, such as a model's reply, to the list of that name in the run's annotations.");

const verdict = z.strictObject({
  success: z.boolean().optional(),
  passed: count.optional(),
  failed: count.optional(),
  total: count.optional(),
  parts: dictionary(scalar).optional(),
  tests: z.array(z.strictObject({ name: z.string(), passed: z.boolean() })).optional(),
  diagnostics: embeddedJson.optional(),
});

export const endLine = z
  .strictObject({
    type: z.literal("end"),
    steps: count.describe("How many steps the run has."),
    incomplete: text("Why the run lacks a part of what happened."),
    stepsUnknown: text("Why calls may be missing from the steps. That is a gap."),
    gapAfter: count.optional().describe("How many steps come before the first missing call. Defaults to all."),
    apps: z.array(z.string()).optional().describe("The apps or tool groups used."),
    verdict: verdict.optional(),
    patch: text("What a coding run submitted with its last step."),
    decoded: embeddedJson.optional().describe("The calls that the harness decoded from the model's replies."),
    requests: z.array(embeddedJson).optional().describe("The API requests that the steps made, in order."),
    deltas: dictionary(z.string()).optional().describe("Each database's change stream, before the oracle."),
    absent: z.partialRecord(z.enum(CHANNELS), z.string()).optional().describe("Why a channel was not kept."),
  })
  .describe("Ends a run. A run without it is incomplete.");

export const anyLine = z.discriminatedUnion(
  "type",
  [runLine, stepLine, stateLine, noteLine, endLine],
  'expected an object whose "type" is "run", "step", "state", "note" or "end"',
);

/** What schemas/trace.schema.json holds. */
export function traceJsonSchema(): object {
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: `One line of a samerun trace file, version ${TRACE_VERSION}`,
    ...jsonSchemaOf(anyLine),
  };
}
