import { existsSync } from "node:fs";
import { z } from "zod";
import {
  type ArchiveFile,
  type Format,
  InputError,
  isJsonObject,
  type Json,
  memberOf,
  type ReadItem,
  type Settings,
  scalarText,
  schemas,
  stringAt,
  type Trace,
  type Verdict,
  validate,
} from "../../../plugin.js";
import { commandsOfRelease1 } from "./release-1.js";
import { commandsOfRelease2 } from "./release-2.js";

const RELEASES = new Map([
  ["mini-swe-agent-1", 1],
  ["mini-swe-agent-1.1", 2],
]);

const environment = z.object({
  cwd: z.string().nullish(),
  env: z.record(z.string(), schemas.json).nullish(),
  timeout: schemas.number.nullish(),
  interpreter: z.array(z.string()).min(1).nullish(),
});

const trajectory = z.object({
  instance_id: z.string().nullish(),
  messages: z.array(schemas.object),
  info: z.object({
    exit_status: z.string().nullish(),
    submission: z.string().nullish(),
    config: z.object({ environment: environment.nullish(), environment_type: z.string().nullish() }).nullish(),
  }),
});

function settingsOf({ config }: z.output<typeof trajectory>["info"], release: number): Settings {
  const { cwd, env, timeout, interpreter } = config?.environment ?? {};
  const isLocal = /\.LocalEnvironment$/.test(config?.environment_type ?? "");
  const variables = Object.entries(env ?? {}).map(([name, value]) => [name, scalarText(value)]);
  return {
    harness: `mini-swe-agent-${release}`,
    ...(cwd && { cwd }),
    interpreter: JSON.stringify(interpreter ?? (isLocal ? ["/bin/sh", "-c"] : ["bash", "-lc"])),
    variables: JSON.stringify(Object.fromEntries(variables)),
    container: !isLocal,
    ...(timeout && { command_timeout: timeout }),
  };
}

/** SWE-bench's report on the run, if it lies beside it as `NAME.report.json`. */
async function verdictOf(file: ArchiveFile, instance: string): Promise<Verdict | undefined> {
  const stem = file.path.replace(/\.traj\.json(\.gz)?$/i, "");
  const path = [`${stem}.report.json`, `${stem}.report.json.gz`].find((each) => existsSync(each));
  const report = path === undefined ? undefined : await file.companion(path).first();
  const success = memberOf(report, "resolved") ?? memberOf(report, instance, "resolved");
  return typeof success === "boolean" ? { success } : undefined;
}

async function traceOf(file: ArchiveFile, value: Json): Promise<Trace> {
  const format = stringAt(value, "trajectory_format") ?? "";
  const release = RELEASES.get(format);
  if (!release) {
    const known = [...RELEASES.keys()].join(" and ");
    throw new InputError(`its "trajectory_format" is "${format.slice(0, 40)}", and this samerun reads ${known}`);
  }
  const { instance_id: instance, messages, info } = validate(trajectory, value, "the trajectory");
  const { steps, orphanAfter } =
    release === 1 ? commandsOfRelease1(messages, memberOf(value, "info")) : commandsOfRelease2(messages);
  const name = instance || file.stem.replace(/\.traj$/i, "");
  const commit = stringAt(value, "base_commit") ?? stringAt(value, "info", "base_commit");
  const patch = info.exit_status === "Submitted" ? (info.submission ?? undefined) : undefined;
  const verdict = await verdictOf(file, name);
  const lost = orphanAfter === undefined ? undefined : "the archive has a result whose command could not be found";
  const stepsUnknown = lost ?? (steps.length === 0 ? "the archive holds no command" : undefined);
  return {
    id: `mini-swe-agent/${name}`,
    source: file.source,
    family: instance?.replace(/-\d+$/, "") || "mini-swe-agent",
    environment: "shell",
    task: JSON.stringify({ instance_id: instance ?? undefined, base_commit: commit }),
    settings: settingsOf(info, release),
    steps,
    ...(stepsUnknown && { stepsUnknown }),
    ...(lost && { incomplete: lost, gapAfter: orphanAfter }),
    archived: { ...(patch !== undefined && { patch }), ...(verdict && { verdict }) },
  };
}

async function readRun(file: ArchiveFile, value: Json, line: number): Promise<ReadItem> {
  try {
    return { trace: await traceOf(file, value) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { unreadable: `line ${line}: ${error.message}` };
  }
}

export const miniSweAgentFormat: Format = {
  name: "mini-swe-agent",
  description: "mini-swe-agent's trajectories",
  async detect(file) {
    const first = await file.first();
    const run = Array.isArray(first) ? first[0] : first;
    if (stringAt(run, "trajectory_format")?.startsWith("mini-swe-agent")) return "archive";
    if (first === undefined && file.name.endsWith(".traj.json")) return "archive";
    return file.name.endsWith(".report.json") && isJsonObject(first) && /"resolved"/.test(await file.head())
      ? "companion"
      : undefined;
  },
  async *read(file) {
    let isEmpty = true;
    for await (const record of file.rows()) {
      isEmpty = false;
      yield "error" in record ? { unreadable: record.error } : await readRun(file, record.value, record.line);
    }
    if (isEmpty) yield { unreadable: "line 1: the file is empty" };
  },
};
