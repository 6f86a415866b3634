import { samerun } from "../helpers/cli.js";

export interface CauseJson {
  cause: string;
  grade: string;
  step?: number;
  where?: string;
  shows: { check: string; step?: number; path?: string };
  detail: string;
  remedy: string;
  fitted?: string;
  restoredBy?: string[];
  downstream: { check: string; step?: number }[];
}

export interface ExplainJson {
  version: number;
  cases: { id: string; source: string; control: string; causes: CauseJson[]; alsoUnrepeatable: CauseJson[] }[];
  groups: { cause: string; grade: string; where?: string; cases: string[] }[];
  experiments: number;
  skipped: { version: string; reason: string }[];
  warnings: string[];
}

/** Runs `samerun explain --json`, and fails unless it exits 0. */
export async function explainJson(args: string[], env?: Record<string, string | undefined>): Promise<ExplainJson> {
  const { code, stdout, stderr } = await samerun(["explain", ...args, "--json"], { env });
  if (code !== 0) throw new Error(`samerun explain exited ${code}:\n${stderr}`);
  return JSON.parse(stdout);
}

export function causesOf({ cases }: ExplainJson, name: string): CauseJson[] {
  return cases.find(({ id }) => id.endsWith(`/${name}`))?.causes ?? [];
}

/** Such as `clock restores`. */
export const graded = ({ cause, grade }: CauseJson) => (cause === "unexplained" ? cause : `${cause} ${grade}`);
