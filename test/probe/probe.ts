import { join } from "node:path";
import type { ArmResult, ProbeResult } from "../../src/analyses/probe/result.js";
import { samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

export const traces = join(projectRoot, "traces");
export const only = (...ids: string[]) => ids.flatMap((id) => ["--case", id]);

/** Runs `samerun probe --json`, and fails unless it exits with `code`. */
export async function probeJson<Kind extends ProbeResult["kind"] = "continuation">(args: string[], code = 0) {
  const result = await samerun(["probe", ...args, "--json", "--show-secrets"]);
  if (result.code !== code) throw new Error(`samerun probe exited ${result.code}:\n${result.stderr}`);
  return JSON.parse(result.stdout) as Extract<ProbeResult, { kind: Kind }>;
}

export function probeFile(fields: object): string {
  return join(tempFolder({ "mine.json": JSON.stringify({ name: "mine", ...fields }) }), "mine.json");
}

/** A row of the matrix: pairs, arguments, future RNG, statuses, output, rows. */
export function row({ observed, attempted, aspects }: ArmResult): string {
  return [`${observed}/${attempted}`, ...Object.values(aspects)].join(" ");
}
