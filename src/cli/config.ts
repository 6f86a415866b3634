/** samerun.json. */
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../core/archive/json-records.js";
import type { Selection } from "../core/store/plan.js";
import { isJsonObject, type Json } from "../core/trace/json.js";
import { jsonNumber } from "../core/trace/json-schemas.js";
import { located } from "../support/paths.js";
import { formatVersion, validate } from "../support/validate.js";
import type { EnvironmentFlags, ExecutionFlags } from "./options.js";

const DEFAULT_FILE = "samerun.json";

const list = z.union([z.string().transform((text) => text.split(",").map((item) => item.trim())), z.array(z.string())]);
const seconds = jsonNumber.pipe(z.number().positive());
const count = z.int().positive();
const settings = z.record(
  z.string(),
  z.union([z.string(), z.boolean(), jsonNumber], "expected text, a number or a flag"),
);

/** `attempt-timeout` may stand for `attemptTimeout`, since that is how its flag is spelled. */
function withCamelCaseKeys(value: Json): unknown {
  const camel = (key: string) => key.replace(/[-_]([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, member]) => [camel(key), member]))
    : value;
}

const options = z
  .strictObject({
    $schema: z.string(),
    control: list,
    contract: list,
    repeat: count,
    stopEarly: z.boolean(),
    out: z.string(),
    case: z.union([z.string().transform((glob) => [glob]), z.array(z.string())]),
    only: z.literal("failed"),
    sample: count,
    inputFormat: z.string(),
    env: z.string(),
    mcp: z.string(),
    mcpFolder: z.string(),
    runtime: z.string(),
    python: z.string(),
    plugins: z.array(z.string()),
    set: settings,
    paths: z.record(z.string(), settings),
    jobs: count,
    timeout: seconds,
    attemptTimeout: seconds,
    grace: seconds,
    memory: count,
    fresh: z.boolean(),
    sandbox: z.boolean(),
    allowNetwork: z.boolean(),
    passEnv: list,
    queue: z.string(),
    workerWait: seconds,
    explain: z.boolean(),
    json: z.boolean(),
    redact: z.boolean(),
    showSecrets: z.boolean(),
    showRestricted: z.boolean(),
    tool: list,
  })
  .partial();

const configFile = options.extend({ version: formatVersion(1) });

type Configured<Flags> = Flags &
  Omit<z.output<typeof options>, keyof Flags | "paths"> &
  Pick<Selection, "settingsByPath">;

/** The flags, over what samerun.json in the current folder, or `--config`, holds. Its paths are relative to it. */
export async function configured<Flags extends EnvironmentFlags & ExecutionFlags>(
  flags: Flags,
): Promise<Configured<Flags>> {
  // Commander sets `sandbox` to true when --no-sandbox is absent, which must not override the file.
  const given = Object.entries(flags).filter(([key, value]) => value !== undefined && !(key === "sandbox" && value));
  const path = flags.config ?? (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
  if (path === undefined) return Object.fromEntries(given) as Configured<Flags>;

  const { paths = {}, plugins, ...file } = validate(configFile, withCamelCaseKeys(await readJsonFile(path)), path);
  const beside = (name: string) => resolve(dirname(path), name);
  const ifThere = (name: string) => (existsSync(beside(name)) ? beside(name) : name);
  for (const key of ["env", "mcpFolder", "out"] as const) if (file[key]) file[key] = beside(file[key]);
  for (const key of ["runtime", "python"] as const) if (file[key]) file[key] = ifThere(file[key]);
  for (const key of ["control", "contract"] as const) {
    if (file[key]) file[key] = file[key].map((name) => located(dirname(path), name));
  }
  const settingsByPath = Object.entries(paths).map(([pattern, each]) => ({ pattern: beside(pattern), settings: each }));
  const set = file.set || flags.set ? { ...file.set, ...flags.set } : undefined;
  const merged: Record<string, unknown> = {
    ...file,
    plugin: plugins?.map(ifThere),
    ...Object.fromEntries(given),
    set,
    settingsByPath,
  };
  return merged as Configured<Flags>;
}
