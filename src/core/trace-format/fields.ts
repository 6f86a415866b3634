/** Kinds of field that keep what zod's own schemas would lose, and say the same in the JSON Schema. */
import { z } from "zod";
import { isJsonObject, type Json, type JsonText, stringifyJson } from "../trace/json.js";
import { jsonNumber } from "../trace/json-schemas.js";
import { tryParseJson } from "../trace/parse-json.js";

/** Levels of a line that can lie above an embedded value. */
const ENCLOSING_LEVELS = 4;

/** JSON text as it stands in a line: itself if that loses nothing, else a string that holds it. */
export function embed(text: JsonText): Json {
  let value = tryParseJson("[".repeat(ENCLOSING_LEVELS) + text + "]".repeat(ENCLOSING_LEVELS));
  for (let level = 0; level < ENCLOSING_LEVELS; level++) value = Array.isArray(value) ? value[0] : undefined;
  return (isJsonObject(value) || Array.isArray(value)) && stringifyJson(value) === text ? value : text;
}

function embedded(accepts: (value: unknown) => boolean, message: string, type: string[]) {
  return z
    .custom<Json>(accepts, message)
    .meta({ type })
    .transform((value): JsonText => (typeof value === "string" ? value : stringifyJson(value)));
}

export const embeddedJson = embedded(
  (value) =>
    typeof value === "string" ? tryParseJson(value) !== undefined : isJsonObject(value) || Array.isArray(value),
  "expected an object, a list, or a string that holds JSON text",
  ["object", "array", "string"],
);

export const NOT_AN_OBJECT = "expected an object, or a string that holds one as JSON text";

export const embeddedObject = embedded(
  (value) => isJsonObject(typeof value === "string" ? tryParseJson(value) : value),
  NOT_AN_OBJECT,
  ["object", "string"],
);

/** For the arguments of a skipped step, which may be whatever a model wrote. */
export const embeddedText = embedded(
  (value) => typeof value === "string" || isJsonObject(value) || Array.isArray(value),
  NOT_AN_OBJECT,
  ["object", "array", "string"],
);

export const scalar = z.union(
  [z.string(), z.boolean(), jsonNumber.meta({ type: "number" })],
  "expected a string, a number or a boolean",
);

export const count = z.int().nonnegative();

export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest;
}

/** As `z.record`, which would drop a key named `__proto__`. */
export function dictionary<Value extends z.ZodType>(value: Value) {
  return z
    .custom<object>(isJsonObject, "expected an object")
    .meta({ type: "object", additionalProperties: jsonSchemaOf(value) })
    .transform((object) => new Map(Object.entries(object)))
    .pipe(z.map(z.string(), value))
    .transform((map): Record<string, z.output<Value>> => Object.fromEntries(map));
}
