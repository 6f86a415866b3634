/** What a simulation's `reward_info` says: its verdict, and which task it was graded against. */
import { z } from "zod";
import { canonicalJson, type Json, listAt, memberOf, schemas, stringAt, type Verdict } from "../../plugin.js";

const goalAction = z.object({ action_id: z.string(), name: z.string(), arguments: schemas.object });

export const rewardInfo = z.object({
  reward: schemas.number.pipe(z.number()),
  db_check: z.object({ db_match: z.boolean() }).nullish(),
  action_checks: z.array(z.object({ action: goalAction, action_match: z.boolean() })).nullish(),
  env_assertions: z.array(z.object({ env_assertion: z.object({ func_name: z.string() }), met: z.boolean() })).nullish(),
  communicate_checks: z.array(z.object({ info: z.string(), met: z.boolean() })).nullish(),
  nl_assertions: z.array(z.object({ nl_assertion: z.string() })).nullish(),
});

type RewardInfo = z.output<typeof rewardInfo>;

/** tau2_grading.py names the tests alike. A model's judgements cannot be replayed, and are left out. */
export function verdictOf({
  reward,
  db_check,
  action_checks,
  env_assertions,
  communicate_checks,
}: RewardInfo): Verdict {
  const tests = [
    ...(db_check ? [{ name: "database", passed: db_check.db_match }] : []),
    ...(action_checks ?? []).map((each) => ({ name: `action ${each.action.action_id}`, passed: each.action_match })),
    ...(env_assertions ?? []).map((each) => ({ name: `assertion ${each.env_assertion.func_name}`, passed: each.met })),
    ...(communicate_checks ?? []).map((each) => ({ name: `says ${each.info}`, passed: each.met })),
  ];
  return { success: reward === 1, parts: { reward }, ...(tests.length > 0 && { tests }) };
}

/** The checks that a run was graded with, as texts, by the list of a task's criteria that they come from. */
function checksOf(info: RewardInfo): [string, string[]][] {
  const lists: [string, Json[] | undefined][] = [
    ["actions", info.action_checks?.map(({ action }) => action)],
    ["env_assertions", info.env_assertions?.map(({ env_assertion }) => env_assertion)],
    ["communicate_info", info.communicate_checks?.map((each) => each.info)],
    ["nl_assertions", info.nl_assertions?.map((each) => each.nl_assertion)],
  ];
  const held = lists.flatMap(([name, list]): [string, string[]][] =>
    list?.length ? [[name, list.map(identity)]] : [],
  );
  // The judge repeats each assertion in words of its own, so those count only where there is nothing else.
  return held.length > 1 ? held.filter(([name]) => name !== "nl_assertions") : held;
}

function identity(check: Json): string {
  if (typeof check === "string") return check;
  const named = ["action_id", "name", "arguments"].map((member) => memberOf(check, member) ?? null);
  return stringAt(check, "func_name") ?? canonicalJson(named);
}

/** Whether a run's checks are those of a task. `unclear` if it has none, or only the judge's, which do not show it. */
export function fitOf(info: RewardInfo, task: Json): "fits" | "differs" | "unclear" {
  const checks = checksOf(info);
  const differing = checks.find(
    ([name, list]) => JSON.stringify(list) !== JSON.stringify(listAt(task, "evaluation_criteria", name).map(identity)),
  );
  if (differing) return differing[0] === "nl_assertions" ? "unclear" : "differs";
  return checks.length > 0 ? "fits" : "unclear";
}
