import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ArchiveFile, type Format } from "../../src/core/archive/archive-file.js";
import type { Trace } from "../../src/core/trace/trace.js";
import { type AuditJson, auditJson } from "../helpers/cli.js";
import { shared } from "../helpers/files.js";

export async function readWith(format: Format, path: string) {
  const read = { traces: [] as Trace[], unreadable: [] as string[], warnings: [] as string[] };
  for await (const item of format.read(new ArchiveFile(path))) {
    if ("trace" in item) read.traces.push(item.trace);
    else if ("warning" in item) read.warnings.push(item.warning);
    else read.unreadable.push(item.unreadable);
  }
  return read;
}

export const sharedArchive = (name: string) => join(shared, "archives", name);

/** What a separate script found when it replayed the shared archives on the native package. */
export function reference(name: string): Record<string, Record<string, string>> {
  return JSON.parse(readFileSync(join(shared, "reference", `${name}.json`), "utf8")).cases;
}

export function checksOf(each: AuditJson["cases"][number] | undefined, control = "N"): Record<string, string> {
  return each?.controls[control]?.checks ?? {};
}

/** Audits under N, once. */
export const quickAudit = (...args: string[]) => auditJson([...args, "--control", "N", "--repeat", "1", "--jobs", "1"]);

/** Each check that is not what it was, as `id check result`. */
export function changedChecks(before: AuditJson, after: AuditJson): string[] {
  return after.cases.flatMap((each) => {
    const old = checksOf(before.cases.find(({ id }) => id === each.id));
    const changed = Object.entries(checksOf(each)).filter(([check, result]) => old[check] !== result);
    return changed.map(([check, result]) => `${each.id} ${check} ${result}`);
  });
}
