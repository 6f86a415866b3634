import { Environments } from "../../src/audit/environments.js";
import { ArchiveFile, type Format } from "../../src/core/archive/archive-file.js";
import type { Trace } from "../../src/core/trace/trace.js";

/** What `format` makes of one file. */
export async function readWith(format: Format, path: string) {
  const file = new ArchiveFile(path);
  const read = {
    file,
    detected: await format.detect(file),
    traces: [] as Trace[],
    unreadable: [] as string[],
    warnings: [] as string[],
  };
  if (read.detected !== "archive") return read;
  for await (const item of format.read(file)) {
    if ("trace" in item) read.traces.push(item.trace);
    else if ("unreadable" in item) read.unreadable.push(item.unreadable);
    else read.warnings.push(item.warning);
  }
  return read;
}

/** The host that an audit would start for a run of this environment. */
export const specOf = (environment: string, trace, options) =>
  new Environments(options).specFor({ ...trace, environment });
