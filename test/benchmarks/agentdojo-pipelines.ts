import { join, relative } from "node:path";
import { expect } from "vitest";
import { type AuditJson, auditJson } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { checksOf, reference, sharedArchive } from "./bfcl-agentdojo-helpers.js";

export const runs = sharedArchive("agentdojo/runs");

/** Audits the published runs of four pipelines, each under the benchmark version that made it. */
export function auditPipelines(...flags: string[]) {
  const versions = { "gpt-4o-*": "v1", "meta-llama_Llama-3-70b-*": "v1", "claude-*": "v1.2" };
  const paths = Object.entries(versions).map(([glob, benchmark_version]) => [
    join(runs, glob, "**"),
    { benchmark_version },
  ]);
  const cwd = tempFolder({ "samerun.json": JSON.stringify({ version: 1, paths: Object.fromEntries(paths) }) });
  return auditJson([sharedArchive("agentdojo"), ...flags], { cwd });
}

/** Requires `count` runs, each with the results that the reference has. */
export function expectPipelinesToAgree({ cases, unreadable }: AuditJson, count: number) {
  const three = ({ output, verdict, repeatable }: Record<string, string>) => ({ output, verdict, repeatable });
  const expected = reference("agentdojo");
  expect([cases.length, unreadable]).toEqual([count, []]);
  for (const each of cases) {
    expect(three(checksOf(each)), each.id).toEqual(three(expected[relative(runs, each.source)]));
  }
}
