/** Checks options that do not come from flags: those of a program, and those in samerun.json. */
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { formatVersion, validate } from "../support/validate.js";
import { readJsonFile } from "./archive/json-records.js";
import {
  ALL_OPTIONS,
  flagOf,
  type Kinds,
  type OptionEntry,
  type OptionGroup,
  type Options,
  withAbsolutePaths,
} from "./options.js";
import type { Selection } from "./store/plan.js";
import { isJsonObject } from "./trace/json.js";
import { jsonNumber } from "./trace/json-schemas.js";

type Schemas = { [Kind in keyof Kinds]: z.ZodType<Kinds[Kind]> };

const IN_PROGRAM: Schemas = {
  switch: z.boolean(),
  text: z.string(),
  texts: z.array(z.string()),
  list: z.array(z.string()),
  count: z.int().positive(),
  seconds: z.number().positive(),
  settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
};

/** In a file, a list may be written as it is for its flag, and numbers arrive with their spelling. */
const IN_FILE: Schemas = {
  ...IN_PROGRAM,
  texts: z.union([z.string().transform((text) => [text]), IN_PROGRAM.texts]),
  list: z.union([z.string().transform((text) => text.split(",").map((item) => item.trim())), IN_PROGRAM.list]),
  seconds: jsonNumber.pipe(z.number().positive()),
  settings: z.record(z.string(), z.union([z.string(), z.boolean(), jsonNumber], "expected text, a number or a flag")),
};

/** Takes an object with any of these options, and no others. */
export function schemaOf(group: OptionGroup, schemas = IN_PROGRAM) {
  const fields = Object.entries(group).map(([name, { kind, choices }]): [string, z.ZodType] => [
    name,
    choices ? z.literal(choices) : schemas[kind],
  ]);
  return z.strictObject(Object.fromEntries(fields)).partial();
}

function camelCase(key: string): string {
  return key.replace(/[-_]([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

function fileKeyOf(entry: OptionEntry): string {
  return entry.fileKey ?? camelCase(flagOf(entry).replace(/^--(no-)?/, ""));
}

const byFileKey = Object.fromEntries(Object.values(ALL_OPTIONS).map((entry) => [fileKeyOf(entry), entry]));

const optionsFile = schemaOf(byFileKey, IN_FILE).extend({
  $schema: z.string().optional(),
  version: formatVersion(1),
  paths: z.record(z.string(), IN_FILE.settings).optional(),
});

/** Reads samerun.json. Its paths are relative to the file, and come back absolute. */
export async function readOptionsFile(path: string): Promise<Options & Pick<Selection, "settingsByPath">> {
  const json = await readJsonFile(path);
  // `attempt-timeout` may stand for `attemptTimeout`, since that is how its flag is spelled.
  const renamed = isJsonObject(json)
    ? Object.fromEntries(Object.entries(json).map(([key, value]) => [camelCase(key), value]))
    : json;
  const file: Record<string, unknown> = validate(optionsFile, renamed, path);
  const values = Object.entries(ALL_OPTIONS).map(([name, entry]) => [name, file[fileKeyOf(entry)]]);
  const settingsByPath = Object.entries(file.paths ?? {}).map(([pattern, settings]) => ({
    pattern: resolve(dirname(path), pattern),
    settings,
  }));
  return { ...withAbsolutePaths<Options>(Object.fromEntries(values), dirname(path)), settingsByPath };
}
