import { resolve } from "node:path";
import stableStringify from "fast-json-stable-stringify";
import { loadControl } from "../core/control.js";
import type { EnvironmentOptions } from "../core/environment/spec.js";
import { OPTIONS, type Options, pickOptions, toArguments, withAbsolutePaths } from "../core/options.js";
import { type Execution, executionOf, type Plan, plannedControls, type Selection } from "../core/store/plan.js";
import { markAuditPending, StoredAudit } from "../core/store/stored-audit.js";
import { type Attempts, onThisMachine } from "../replay/replay-trace.js";
import { InputError } from "../support/errors.js";
import { sha256OfFile } from "../support/hash.js";
import { packageVersion } from "../support/package.js";
import { loadPlugins, rememberPlugins, restorePlugins } from "./plugins.js";
import { createAudit, type Replayer, replayerFor } from "./prepare.js";
import { recordHttp } from "./record-http.js";
import { runAttempts, type Watcher } from "./run-attempts.js";

export interface AuditRequest {
  selection: Selection;
  /** The folder of the evidence store. */
  out: string;
  environment?: Plan["environment"];
  /** Names or files. By default N and C, and then R where it may help. */
  controls?: string[];
  /** Two by default. */
  repeat?: number;
  execution?: Execution;
  jobs?: number;
  /** Gives something other than this machine to make the attempts. */
  delegate?: (local: Replayer) => Attempts;
  /** Goes on with the latest audit in `out`, in place of starting one. */
  resume?: boolean;
  /** The arguments to show as the command that repeats it. */
  command?: string[];
}

export interface AuditWatcher extends Watcher {
  progress?: EnvironmentOptions["progress"];
  /** The cases are known, and the attempts begin. */
  onStart?: (audit: StoredAudit) => void;
}

/** What these options ask of an audit, whether they come from flags, samerun.json or the library. */
export function auditRequestOf(
  archives: string[],
  options: Options & Pick<Selection, "shard" | "settingsByPath">,
): AuditRequest {
  const { out = "audit", controls, repeat, jobs, shard, settings, settingsByPath } = options;
  return {
    selection: { archives, ...pickOptions(OPTIONS.selection, options), shard, settings, settingsByPath },
    environment: pickOptions(OPTIONS.environment, options),
    execution: executionOf(options),
    out,
    controls,
    repeat,
    jobs,
  };
}

/** The arguments of `samerun` that make the same audit, for one that was not started from the command line. */
function commandFor({ selection, environment, execution, controls, repeat }: AuditRequest): string[] {
  const options = { ...selection, ...environment, ...execution, ...execution?.limits, controls, repeat };
  return ["audit", ...selection.archives, ...toArguments(options)];
}

/** Makes paths absolute, so that later commands find the environment from any folder. */
function pinPaths(environment: Plan["environment"]): Plan["environment"] {
  const pinned = withAbsolutePaths(environment, process.cwd());
  return pinned.mcp === undefined ? pinned : { mcpCwd: process.cwd(), ...pinned };
}

export async function planFor(request: AuditRequest): Promise<Plan> {
  if (request.controls?.length === 0) throw new InputError("name at least one control, such as N.");
  const loaded = await Promise.all((request.controls ?? ["N", "C"]).map(loadControl));
  const controls = [...new Map(loaded.map((control) => [stableStringify(control), control])).values()];
  if (new Set(controls.map(({ name }) => name)).size < controls.length) {
    throw new InputError('two different controls have the same name. Give each its own "name".');
  }
  const environment = pinPaths({ ...request.environment, recordHttp: undefined });
  const plugins = await loadPlugins(environment.plugins);
  return {
    samerun: packageVersion(),
    started: new Date().toISOString(),
    cwd: process.cwd(),
    command: (request.command ?? commandFor(request)).filter((word) => word !== "--record-http"),
    machine: { node: process.versions.node, platform: `${process.platform} ${process.arch}` },
    selection: request.selection,
    environment,
    ...(plugins.length > 0 && { plugins }),
    controls,
    ...(request.controls === undefined && { goesOnToR: true }),
    repeat: request.repeat ?? 2,
    execution: request.execution ?? {},
  };
}

async function checkResumable(audit: StoredAudit, request: AuditRequest, asked: Plan): Promise<void> {
  const { plan } = audit;
  const refuse = (why: string) =>
    new InputError(`cannot resume ${audit.folder}: ${why}. Audit anew, without --resume.`);
  const located = ({ selection, cwd }: Plan) => ({
    ...selection,
    archives: selection.archives.map((path) => resolve(cwd, path)),
  });
  const stored = { ...located(plan), ...plan.environment, controls: plannedControls(plan), repeat: plan.repeat };
  const given = {
    ...located(asked),
    ...asked.environment,
    // Plug-ins are found again by their names, wherever they lie now.
    plugins: undefined,
    archives: asked.selection.archives.length > 0 ? located(asked).archives : undefined,
    controls: request.controls && asked.controls,
    repeat: request.repeat,
  };
  for (const [key, value] of Object.entries(given)) {
    const before = stored[key as keyof typeof stored];
    if (value !== undefined && stableStringify(value) !== stableStringify(before)) {
      throw refuse(`it began with another choice of ${key}`);
    }
  }
  const hashes = new Map(audit.inputs().map(({ path, hash }) => [path, hash]));
  for (const [path, hash] of hashes) {
    if ((await sha256OfFile(path).catch(() => "")) !== hash) throw refuse(`${path} has changed`);
  }
}

async function reopen(request: AuditRequest, asked: Plan): Promise<{ audit: StoredAudit; execution: Execution }> {
  const audit = StoredAudit.open(request.out, "append");
  try {
    await checkResumable(audit, request, asked);
    await restorePlugins(audit.plan, asked.environment.plugins);
  } catch (error) {
    audit.close();
    throw error;
  }
  return { audit, execution: executionOf({ ...asked.execution, ...asked.execution.limits }, audit.plan.execution) };
}

/**
 * Reads the archives, replays every case and stores the evidence. Gives the audit, open; close it when done.
 * If the watcher's signal aborts it, the audit is unfinished, and `resume` goes on with it.
 */
export async function runAudit(request: AuditRequest, watcher: AuditWatcher = {}): Promise<StoredAudit> {
  if (!request.resume) markAuditPending(request.out);
  const asked = await planFor(request);
  if (request.environment?.recordHttp) {
    if (request.resume) throw new InputError("--resume goes on with the HAR file as it was. Leave out --record-http.");
    await recordHttp(asked, watcher.progress);
  }
  const resumed = request.resume ? await reopen(request, asked) : undefined;
  const execution = resumed?.execution ?? asked.execution;
  const { environment } = resumed?.audit.plan ?? asked;
  const replayer = replayerFor({ environment, execution }, { jobs: request.jobs, progress: watcher.progress });
  const runner = request.delegate?.(replayer) ?? onThisMachine(replayer.runner);
  const stop = () => Promise.all([runner.close(), replayer.runner.close()]);
  watcher.signal?.addEventListener("abort", stop);
  let audit = resumed?.audit;
  try {
    if (!audit) rememberPlugins(asked);
    audit ??= await createAudit(asked, request.out, replayer);
    watcher.onStart?.(audit);
    await runAttempts(audit, execution, { ...replayer, runner }, watcher);
    return audit;
  } catch (error) {
    audit?.close();
    throw error;
  } finally {
    watcher.signal?.removeEventListener("abort", stop);
    await stop();
  }
}
