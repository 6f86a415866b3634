import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { AuditJson } from "../../helpers/cli.js";
import { shared } from "../../helpers/files.js";

export const ONCE = ["--control", "N", "--repeat", "1"];
export const MISLABELLED = "airline-toolorchestra-mislabelled.json";
export const archive = (name = "") => join(shared, "archives/tau2-bench", name);

/** Compares each well-labelled case with a replay that a separate script made. Gives how many it compared. */
export function expectReference(audit: AuditJson, commit: string, tasks: "file" | "checkout"): number {
  const { cases } = JSON.parse(readFileSync(join(shared, "reference/tau2-bench.json"), "utf8"));
  const audited = audit.cases.filter(({ source }) => !source.endsWith(MISLABELLED));
  for (const { id, steps, controls } of audited) {
    const reference = cases.find((each) => id.endsWith(`/${each.id}`));
    const replay = reference.replays.find((each) => each.commit.startsWith(commit));
    const reward = tasks === "file" ? replay.reward_with_embedded_task : replay.reward_with_checkout_task;
    const { checks, verdict } = controls.N;
    expect({ id, steps, output: checks.output, verdict: checks.verdict, success: verdict?.success }).toEqual({
      id,
      steps: reference.steps,
      output: replay.outputs_match ? "match" : "difference",
      verdict: reward === null ? "unknown" : reward === reference.archived_reward ? "match" : "difference",
      success: reward === null ? undefined : reward === 1,
    });
    if (tasks === "file") expect([id, checks.tests === "match"]).toEqual([id, replay.parts_equal_with_embedded_task]);
  }
  return audited.length;
}
