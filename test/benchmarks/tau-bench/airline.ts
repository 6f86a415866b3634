import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type AuditJson, auditJson } from "../../helpers/cli.js";
import { shared } from "../../helpers/files.js";

export const ONCE = ["--control", "N", "--repeat", "1"];

export function checksByRun({ cases }: AuditJson) {
  return Object.fromEntries(
    cases.map(({ id, controls }) => {
      const { output, state, verdict } = controls.N?.checks ?? {};
      return [id.split("/").slice(-2).join("/"), { output, state, verdict }];
    }),
  );
}

/** Replays `count` of the 200 published airline runs on `runtime`, and requires what a native replay found at `commit`. */
export async function expectAirlineReference(runtime: string, commit: string, count = 200): Promise<void> {
  const { cases } = JSON.parse(readFileSync(join(shared, "reference/tau-bench.json"), "utf8"));
  const options = ["--runtime", runtime, "--sample", String(count), ...ONCE];
  const found = checksByRun(await auditJson([join(shared, "archives/tau-bench"), ...options]));
  expect(Object.keys(found)).toHaveLength(count);
  expect(found).toEqual(Object.fromEntries(Object.keys(found).map((key) => [key, cases[key][commit]])));
}
