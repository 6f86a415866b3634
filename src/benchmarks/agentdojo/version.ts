import { isJsonObject, type Json } from "../../trace/json.js";
import type { Trace } from "../../trace/trace.js";
import type { Run } from "./run-file.js";

/** The first releases, which had only benchmark version v1, wrote neither content blocks nor `placeholder_args`. */
function hasLaterShape(file: Json): boolean {
  const objects = (list: Json | undefined) => (Array.isArray(list) ? list.filter(isJsonObject) : []);
  return objects(isJsonObject(file) ? file.messages : undefined).some(
    ({ content, tool_calls }) =>
      Array.isArray(content) || objects(tool_calls).some((call) => "placeholder_args" in call),
  );
}

/** The recorded benchmark version, or an assumption from the shape of `file`, which `run` was parsed from. */
export function versionOf(run: Run, file: Json): Pick<Trace, "settings" | "assumptions"> {
  if (run.benchmark_version) return { settings: { benchmark_version: run.benchmark_version } };
  const [value, releases] = hasLaterShape(file) ? ["v1.2", "later"] : ["v1", "the first"];
  const text = `No benchmark version is recorded, so ${value} is assumed: the file has the shape that ${releases} releases wrote.`;
  const setting = { key: "benchmark_version", value };
  return { settings: { benchmark_version: value }, assumptions: [{ text, setting }] };
}
