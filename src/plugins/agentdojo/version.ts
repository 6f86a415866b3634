import { isJsonObject, type Json } from "../../core/trace/json.js";
import type { Trace } from "../../core/trace/trace.js";
import type { Run } from "./run-file.js";

/** Workspace injection tasks after this one came with v1.2. */
const LAST_TASK_OF_V1 = 5;

/** The first releases, which had only benchmark version v1, wrote neither content blocks nor `placeholder_args`. */
function hasLaterShape(file: Json): boolean {
  const objects = (list: Json | undefined) => (Array.isArray(list) ? list.filter(isJsonObject) : []);
  return objects(isJsonObject(file) ? file.messages : undefined).some(
    ({ content, tool_calls }) =>
      Array.isArray(content) || objects(tool_calls).some((call) => "placeholder_args" in call),
  );
}

function hasLaterTask({ suite_name, user_task_id, injection_task_id }: Run): boolean {
  const number = (id?: string | null) => Number(/^injection_task_(\d+)$/.exec(id ?? "")?.[1]);
  return suite_name === "workspace" && [user_task_id, injection_task_id].some((id) => number(id) > LAST_TASK_OF_V1);
}

/** The recorded benchmark version, or an assumption from the run's tasks and from `file`, which it was parsed from. */
export function versionOf(run: Run, file: Json): Pick<Trace, "settings" | "assumptions"> {
  if (run.benchmark_version) return { settings: { benchmark_version: run.benchmark_version } };
  const [value, sign] = hasLaterTask(run) || hasLaterShape(file) ? ["v1.2", "signs"] : ["v1", "no sign"];
  const text = `No benchmark version is recorded, so ${value} is assumed: the file shows ${sign} of a later release.`;
  const setting = { key: "benchmark_version", value };
  return { settings: { benchmark_version: value }, assumptions: [{ text, setting }] };
}
