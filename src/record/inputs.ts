/** What `samerun record` reads: runs to script, tasks for a model, tools, and the lines of a driving agent. */
import { z } from "zod";
import { ArchiveFile } from "../core/archive/archive-file.js";
import { readJsonFile } from "../core/archive/json-records.js";
import { type ToolDefinition, toolList, toolsIn } from "../core/trace/tool-definitions.js";
import type { Action } from "../core/trace/trace.js";
import { dictionary, embeddedObject, scalar } from "../core/trace-format/fields.js";
import { InputError } from "../support/errors.js";
import { validate } from "../support/validate.js";

export const declaration = z.object({
  id: z.union([z.string().min(1), z.int().transform(String)], "expected a string or a whole number"),
  family: z.string().optional(),
  task: embeddedObject.optional(),
  settings: dictionary(scalar).optional(),
  synthetic: z.boolean().optional(),
  annotations: embeddedObject.optional(),
});

/** Unknown keys are refused, or a misspelled "arguments" would give a call without arguments. */
export const actionInput = z
  .strictObject({
    id: z.unknown().optional(),
    output: z.unknown().optional(),
    tool: z.string().min(1).optional(),
    arguments: embeddedObject.optional(),
    code: z.string().optional(),
    turn: z.int().optional(),
  })
  .refine(({ tool, code }) => (tool === undefined) !== (code === undefined), 'expected either "tool" or "code"')
  .transform(({ tool, arguments: text = "{}", code = "", turn }) => {
    const action: Action = tool === undefined ? { kind: "cell", code } : { kind: "call", tool, arguments: text };
    return { action, turn };
  });

export const scriptedRun = declaration.extend({
  synthetic: z.boolean().default(true),
  calls: z.array(actionInput, 'expected a list of {"tool", "arguments"} or {"code"}; a task for a model needs --model'),
});

export const modelTask = declaration.extend({
  prompt: z.string("expected what the model is asked to do").min(1),
  system: z.string().optional(),
  tools: toolList.optional(),
});

export async function readTools(path: string): Promise<ToolDefinition[]> {
  return toolsIn(await readJsonFile(path), path);
}

/** Reads the whole file first, so that nothing is recorded and no model is paid if any line is wrong. */
export async function readRuns<Run extends { id: string }>(path: string, schema: z.ZodType<Run>): Promise<Run[]> {
  const runs = new Map<string, Run>();
  try {
    for await (const row of new ArchiveFile(path).rows()) {
      if ("error" in row) throw new InputError(row.error);
      const run = validate(schema, row.value, `line ${row.line}`);
      if (runs.has(run.id)) throw new InputError(`line ${row.line}: the id ${JSON.stringify(run.id)} is used twice`);
      runs.set(run.id, run);
    }
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${path}: ${error.message}`) : error;
  }
  if (runs.size === 0) throw new InputError(`${path}: it has no runs; write one JSON object a line`);
  return [...runs.values()];
}
