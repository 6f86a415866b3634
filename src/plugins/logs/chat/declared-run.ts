/** The fields of the two JSON Lines archives that are written for samerun, besides the messages. */
import { z } from "zod";
import {
  type ArchivedOutput,
  callEvent,
  InputError,
  isJsonObject,
  type Json,
  type JsonObject,
  keysOf,
  type LogEvent,
  outputOf,
  scalarText,
  schemas,
  stringifyJson,
  type Verdict,
  validate,
} from "../../../plugin.js";
import type { Run } from "../runs.js";

const whole = schemas.number.pipe(z.int());

const settings = z
  .object({ seed: whole.nullish(), clock: schemas.clock.nullish(), timezone: schemas.timezone.nullish() })
  .catchall(z.union([z.string(), z.boolean(), schemas.number, z.null()], "expected a string, a number or a boolean"));

const testsByName = schemas.object.transform((tests) => keysOf(tests).map((name) => ({ name, passed: tests[name] })));

const verdict = z.preprocess(
  (value) => (typeof value === "boolean" ? { success: value } : value),
  z.custom<unknown>(isJsonObject, 'expected true, false or an object such as {"success": true}').pipe(
    z.object({
      success: z.boolean().nullish(),
      passed: whole.nullish(),
      failed: whole.nullish(),
      total: whole.nullish(),
      tests: z
        .preprocess(
          (tests) => (isJsonObject(tests) ? testsByName.parse(tests) : tests),
          z.array(z.object({ name: z.string(), passed: z.boolean() })),
        )
        .nullish(),
    }),
  ),
);

const declaredFields = z.object({
  id: schemas.json.optional(),
  family: z.string().nullish(),
  task: schemas.object.nullish(),
  settings: settings.nullish(),
  verdict: verdict.nullish(),
});

/** Other fields are passed over, but arguments under one of these would be lost without a word. */
const OTHER_NAMES_FOR_ARGUMENTS = ["args", "kwargs", "input", "parameters", "params"];

const callList = z.object({
  calls: z.array(
    z.looseObject({ tool: z.string().min(1), arguments: schemas.json.optional(), output: schemas.json.optional() }),
  ),
});

function withoutNulls<Value>(object: Record<string, Value | null | undefined>): Record<string, Value> {
  return Object.fromEntries(Object.entries(object).filter((entry): entry is [string, Value] => entry[1] != null));
}

export function declaredRun(row: JsonObject, place: string): Partial<Run> {
  const fields = validate(declaredFields, row, place);
  const id = scalarText(fields.id);
  const archivedVerdict: Verdict = withoutNulls(fields.verdict ?? {});
  return {
    ...(id && { id }),
    ...(fields.family && { family: fields.family }),
    ...(fields.task && { task: stringifyJson(fields.task) }),
    ...(fields.settings && { settings: withoutNulls(fields.settings) }),
    ...(Object.keys(archivedVerdict).length > 0 && { archived: { verdict: archivedVerdict } }),
  };
}

function outputOfCall(output: Json | undefined): ArchivedOutput {
  if (output === undefined) return { unknown: "not archived" };
  // In a message, an empty list is content with no parts. Here it is what the tool returned.
  return Array.isArray(output) && output.length === 0 ? { text: "[]" } : outputOf(output);
}

/** The events of the `calls` form, in which outputs are optional. */
export function eventsOfCalls(row: JsonObject, place: string): LogEvent[] {
  return validate(callList, row, place).calls.flatMap((call, index): LogEvent[] => {
    const fault = (field: string, problem: string) =>
      new InputError(`${place}: field "calls[${index}].${field}": ${problem}`);
    const misnamed = OTHER_NAMES_FOR_ARGUMENTS.find((name) => name in call);
    if (misnamed && call.arguments === undefined) throw fault(misnamed, 'name it "arguments"');
    const event = callEvent("", call.tool, call.arguments);
    if (event.skip) throw fault("arguments", "expected an object");
    return [event, { kind: "result", id: "", output: outputOfCall(call.output) }];
  });
}
