/** The first stage of an audit: reading and selecting runs. It installs and runs no environment. */
import { existsSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { ArchiveFile } from "../core/archive/archive-file.js";
import { conditionsFor } from "../core/control.js";
import { isReservedSetting } from "../core/environment/spec.js";
import type { Plan } from "../core/store/plan.js";
import type { Input } from "../core/store/stored-audit.js";
import type { Trace } from "../core/trace/trace.js";
import { InputError } from "../support/errors.js";
import { sha256OfFile } from "../support/hash.js";
import { limitOf } from "../support/input-limits.js";
import { declarationsOf } from "./declared-runs.js";
import type { Environments } from "./environments.js";
import { withAnswers } from "./http.js";
import { withOneAssumption } from "./one-assumption.js";
import { noCasesError, type Problems, type ReadOptions, readArchives } from "./read-archives.js";
import { selectTraces } from "./select.js";
import { settingsResolver } from "./settings.js";

/** Reading asks only which plug-ins there are, and which settings each provider reserves. */
type Providers = Pick<Environments, "options" | "providerFor" | "har" | "adopted">;

/** What reading finds besides the cases. It is filled in as they are read. */
export interface Reading {
  problems: Problems;
  found: number;
  inputs: Map<string, Input>;
}

/**
 * Replaces the runtime settings that an archive may not give with the user's, which `withSettings` adds. Paths among
 * those become absolute, so that later commands work from any folder.
 */
function withTrustedSettings(trace: Trace, providers: Providers, withSettings: (trace: Trace) => Trace): Trace {
  const provider = providers.providerFor(trace);
  const isReserved = (key: string, value: unknown): value is string => isReservedSetting(provider, key, value);
  const trusted = withSettings({
    ...trace,
    settings: Object.fromEntries(Object.entries(trace.settings).filter(([key, value]) => !isReserved(key, value))),
    assumptions: trace.assumptions?.filter(
      ({ setting }) =>
        !setting || ![setting.value, ...(setting.candidates ?? [])].some((value) => isReserved(setting.key, value)),
    ),
  });
  for (const [key, value] of Object.entries(trusted.settings)) {
    if (isReserved(key, value) && existsSync(value)) trusted.settings[key] = resolve(value);
  }
  return trusted;
}

/** A file that was refused for its size gave no case, and hashing it would take minutes. */
async function hashOf(path: string): Promise<string | undefined> {
  return statSync(path).size > limitOf("file") ? undefined : sha256OfFile(path);
}

function readOptionsOf({ selection }: Plan, providers: Providers, { problems }: Reading): ReadOptions {
  return { inputFormat: selection.inputFormat, plugins: providers.options.plugins, problems };
}

async function* validTraces(plan: Plan, providers: Providers, reading: Reading) {
  const { selection, controls } = plan;
  const { problems, inputs } = reading;
  const withSettings = settingsResolver(selection);
  const declared = await declarationsOf(selection);
  const [har, { http: harPath }] = [await providers.har(), providers.options];
  if (har && harPath)
    inputs.set(harPath, { path: harPath, hash: await sha256OfFile(harPath), source: relative(".", harPath) });
  const onFile = async (file: ArchiveFile) => {
    for (const path of [file.path, ...file.companions]) {
      const hash = inputs.has(path) ? undefined : await hashOf(path).catch(() => undefined);
      if (hash) inputs.set(path, { path, hash, source: path === file.path ? file.source : relative(".", path) });
    }
  };
  const options = { ...readOptionsOf(plan, providers, reading), onFile };
  for await (const read of withOneAssumption(readArchives(selection.archives, options))) {
    const trace = withTrustedSettings(declared(read), providers, withSettings);
    try {
      for (const control of controls) conditionsFor(control, trace.settings, 1);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.unreadable.push({ source: trace.source, message: `run ${trace.id}: ${error.message}` });
      continue;
    }
    reading.found++;
    yield har ? withAnswers(trace, har) : trace;
  }
}

/** The runs that the plan selects, one at a time. It throws an InputError if there are none. */
export async function* readCases(plan: Plan, providers: Providers, reading: Reading): AsyncGenerator<Trace> {
  const { selection, controls } = plan;
  for (const control of controls) conditionsFor(control, selection.settings ?? {}, 1);
  let isEmpty = true;
  for await (const trace of selectTraces(validTraces(plan, providers, reading), selection)) {
    isEmpty = false;
    yield await providers.adopted(trace);
  }
  if (isEmpty) throw noCasesError(selection.archives, readOptionsOf(plan, providers, reading), reading.found);
}
