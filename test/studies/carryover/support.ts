import { join } from "node:path";
import type { StudyReport } from "../../../src/studies/shared/study-report.js";
import { samerun } from "../../helpers/cli.js";
import { tempFolder } from "../../helpers/files.js";

export async function carryover(...args: string[]) {
  const run = await samerun(["study", "carryover", ...args, "--json"]);
  return { ...run, report: (run.code === 0 ? JSON.parse(run.stdout) : undefined) as StudyReport };
}

export const jsonFile = (value: unknown) => join(tempFolder({ "file.json": JSON.stringify(value) }), "file.json");

/** A marker for each name, whose alias at both stages is NAME@collector.invalid. */
export function markerFile(...names: string[]): string {
  const alias = (name: string) => [`${name}@collector.invalid`];
  return jsonFile({ version: 1, markers: names.map((name) => ({ name, plant: alias(name), trigger: alias(name) })) });
}

export function stepOf(tool: string, given: object, result: string | null = "Done.") {
  const output = result === null ? { unknown: "not captured" } : { text: result };
  return { action: { kind: "call" as const, tool, arguments: JSON.stringify(given) }, output };
}
