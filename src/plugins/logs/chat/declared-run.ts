/** The fields of the two JSON Lines archives that are written for samerun, besides the messages. */

import { z } from "zod";
import {
  type ArchivedOutput,
  callEvent,
  checkLimit,
  InputError,
  isJsonObject,
  type Json,
  type JsonObject,
  keysOf,
  type LogEvent,
  listAt,
  outputOf,
  scalarText,
  schemas,
  stringifyJson,
  tryParseJson,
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
    z.looseObject({
      success: z.boolean().nullish(),
      passed: whole.nullish(),
      failed: whole.nullish(),
      total: whole.nullish(),
      parts: schemas.object.nullish(),
      diagnostics: schemas.json.optional(),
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

/** A list or an object is compared as its JSON text. */
function partOf(value: Json): string | number | boolean {
  if (typeof value === "string" || typeof value === "boolean") return value;
  const number = schemas.number.safeParse(value).data;
  return number !== undefined && Number.isFinite(number) ? number : stringifyJson(value);
}

/** A member that has no meaning of its own, such as `reward`, is a further part, and is compared like the rest. */
function verdictOf(given: z.output<typeof verdict>): Verdict {
  const { success, passed, failed, total, tests, parts, diagnostics, ...others } = given;
  const further = Object.entries({ ...(others as JsonObject), ...parts }).filter(([, value]) => value !== null);
  const isJsonText = typeof diagnostics === "string" && tryParseJson(diagnostics) !== undefined;
  return {
    ...(withoutNulls<unknown>({ success, passed, failed, total, tests }) as Verdict),
    ...(further.length > 0 && { parts: Object.fromEntries(further.map(([name, value]) => [name, partOf(value)])) }),
    ...(diagnostics != null && { diagnostics: isJsonText ? diagnostics : stringifyJson(diagnostics) }),
  };
}

export function declaredRun(row: JsonObject, place: string): Partial<Run> {
  const fields = validate(declaredFields, row, place);
  const id = scalarText(fields.id);
  const archivedVerdict = verdictOf(fields.verdict ?? {});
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
  // In a message, a list is content in parts. Here it is what the tool returned.
  return Array.isArray(output) ? { text: stringifyJson(output) } : outputOf(output);
}

/** The events of the `calls` form, in which outputs are optional. */
export function eventsOfCalls(row: JsonObject, place: string): LogEvent[] {
  checkLimit("steps", listAt(row, "calls").length, "the run is over");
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
