import { expect } from "vitest";
import { auditJson } from "../helpers/cli.js";

/**
 * Audits twice, on warm hosts and with a new process for every attempt, and expects every check to agree.
 * The outcomes must include both a match and `other`, or agreeing would prove little.
 */
export async function expectFreshToAgree(args: string[], other = "difference"): Promise<void> {
  const warm = await auditJson(args);
  const fresh = await auditJson([...args, "--fresh"]);
  expect(fresh.cases).toEqual(warm.cases);
  const outcomes = warm.cases.flatMap(({ controls }) => Object.values(controls.N?.checks ?? {}));
  expect(outcomes).toContain("match");
  expect(outcomes).toContain(other);
}
