import { existsSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { ArchiveFile } from "../core/archive/archive-file.js";
import { CONTROLS, conditionsFor } from "../core/control.js";
import { Censored } from "../core/environment/session.js";
import type { HostProvider } from "../core/environment/spec.js";
import type { Plan } from "../core/store/plan.js";
import { type Input, StoredAudit } from "../core/store/stored-audit.js";
import type { Trace } from "../core/trace/trace.js";
import { InputError } from "../support/errors.js";
import { sha256OfFile } from "../support/hash.js";
import { limitOf } from "../support/input-limits.js";
import { noCasesError, noProblems, type Problems, readArchives } from "./read-archives.js";
import { inShard, sampled, traceFilter } from "./select.js";
import { settingsResolver } from "./settings.js";
import type { Tools } from "./tools.js";

/** Cases wait in memory until one of them can run, so that a mistyped command leaves no folder behind. */
const MOST_HELD_BACK = 200;

interface Reading {
  problems: Problems;
  found: number;
  inputs: Map<string, Input>;
}

/**
 * An archive never chooses what is installed, imported or mounted, so only the user's `withSettings` may give a
 * runtime setting that is text. Paths among those become absolute, so that later commands work from any folder.
 */
function withTrustedSettings(
  trace: Trace,
  provider: HostProvider | undefined,
  withSettings: (trace: Trace) => Trace,
): Trace {
  const keys = provider?.runtimeSettings?.filter((key) => !provider.archivedSettings?.includes(key)) ?? [];
  const names = (key: string, value: unknown): value is string => keys.includes(key) && typeof value === "string";
  const trusted = withSettings({
    ...trace,
    settings: Object.fromEntries(Object.entries(trace.settings).filter(([key, value]) => !names(key, value))),
    assumptions: trace.assumptions?.filter(({ setting }) => !setting || !names(setting.key, setting.value)),
  });
  for (const [key, value] of Object.entries(trusted.settings)) {
    if (names(key, value) && existsSync(value)) trusted.settings[key] = resolve(value);
  }
  return trusted;
}

/** A file that was refused for its size gave no case, and hashing it would take minutes. */
async function hashOf(path: string): Promise<string | undefined> {
  return statSync(path).size > limitOf("file") ? undefined : sha256OfFile(path);
}

async function* selectedTraces(
  { selection, controls }: Plan,
  { environments }: Tools,
  reading: Reading,
): AsyncGenerator<Trace> {
  const { problems, inputs } = reading;
  const [isSelected, withSettings] = [traceFilter(selection), settingsResolver(selection)];
  const onFile = async (file: ArchiveFile) => {
    for (const path of [file.path, ...file.companions]) {
      const hash = inputs.has(path) ? undefined : await hashOf(path).catch(() => undefined);
      if (hash) inputs.set(path, { path, hash, source: path === file.path ? file.source : relative(".", path) });
    }
  };
  for await (const read of readArchives(selection.archives, {
    inputFormat: selection.inputFormat,
    plugins: environments.options.plugins,
    problems,
    onFile,
  })) {
    const trace = withTrustedSettings(read, environments.providerFor(read), withSettings);
    try {
      for (const control of controls) conditionsFor(control, trace.settings, 1);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.unreadable.push({ source: trace.source, message: `run ${trace.id}: ${error.message}` });
      continue;
    }
    reading.found++;
    if (isSelected(trace)) yield trace;
  }
}

/** Lets a provider work out archived values in an instance of its own. If it cannot, they stay unknown. */
async function completed(trace: Trace, { runner, environments }: Tools, problems: Problems): Promise<Trace> {
  const complete = environments.providerFor(trace)?.completeTrace;
  if (!complete) return trace;
  const { task, settings } = trace;
  const invoke = async (name: string, argumentsJson: string) => {
    const conditions = conditionsFor(CONTROLS.N, settings, 1);
    const spec = await environments.specFor(trace);
    const session = await runner.session({ spec, task, settings, conditions, repetition: 1 });
    const { value, unknown } = await session.invoke(name, argumentsJson).finally(() => session.end());
    if (value === undefined) throw new InputError(unknown);
    return value;
  };
  try {
    return await runner.schedule(() => complete(trace, invoke));
  } catch (error) {
    if (!(error instanceof InputError || error instanceof Censored)) throw error;
    problems.warnings.push({ source: trace.source, message: `some archived values stay unknown: ${error.message}` });
    return trace;
  }
}

/**
 * Reads the archives into a new audit in `folder`, and freezes its list of cases. If there is no case, or none whose
 * environment can be had, it throws an InputError.
 */
export async function listCases(plan: Plan, folder: string, tools: Tools): Promise<StoredAudit> {
  const { selection } = plan;
  for (const control of plan.controls) conditionsFor(control, selection.settings ?? {}, 1);
  const reading: Reading = { problems: noProblems(), found: 0, inputs: new Map() };
  const selected = selectedTraces(plan, tools, reading);
  const hints = new Map<string, number>();
  const queue: Promise<Trace>[] = [];
  let audit: StoredAudit | undefined;
  let firstFailure: unknown;
  let runnable = false;
  let cases = 0;

  const store = async (keep: number) => {
    while (audit && queue.length > keep) {
      const trace = await (queue.shift() as Promise<Trace>);
      audit.addCase(trace);
      for (const hint of tools.environments.providerFor(trace)?.hints?.(trace) ?? []) {
        hints.set(hint, (hints.get(hint) ?? 0) + 1);
      }
    }
  };
  try {
    for await (const trace of selection.sample ? sampled(selected, selection.sample) : selected) {
      const spec = await tools.environments.specFor(trace).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        firstFailure ??= error;
      });
      if (spec) tools.runner.permit(spec);
      runnable ||= spec !== undefined;
      if (runnable || queue.length > MOST_HELD_BACK) audit ??= StoredAudit.create(folder, plan);
      if (!inShard(trace.id, selection.shard)) continue;
      cases++;
      queue.push(spec ? completed(trace, tools, reading.problems) : Promise.resolve(trace));
      await store(tools.runner.jobs);
    }
    if (!audit || !runnable) throw firstFailure ?? noCasesError(selection.archives, reading.problems, reading.found);
    await store(0);
    for (const input of reading.inputs.values()) audit.addInput(input);
    const hinted = [...hints].map(([message, count]) => ({ message, cases: count }));
    audit.freeze({ cases, unselected: reading.found - cases, ...reading.problems, hints: hinted });
    return audit;
  } catch (error) {
    audit?.close();
    throw error;
  }
}
