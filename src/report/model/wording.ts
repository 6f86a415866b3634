/** Plain words for checks, contracts and results, so that a reader needs none of our terms. */
import type { CheckName } from "../../core/contract/checks.js";
import type { Contract } from "../../core/contract/judge.js";
import type { UnknownKind } from "../../core/contract/outcome.js";
import { listed } from "../../support/text.js";
import type { Look } from "../text/brief-diff.js";
import type { ControlSummary, Unknown } from "./case-summary.js";
import type { Difference } from "./witness.js";

/** What each check compares. */
export const COMPARED: Record<CheckName, string> = {
  output: "outputs",
  "output-exceptions": "outputs (errors by type and message)",
  "output-json": "outputs (as JSON values)",
  decode: "calls decoded from the model's replies",
  requests: "API requests",
  delta: "database writes",
  state: "state",
  verdict: "verdict",
  tests: "test results",
  patch: "patch",
  "exit-codes": "exit codes",
  repeatable: "results from one replay to the next",
};

/** What must hold for a run to match, such as `same outputs and verdict`. */
export function meaningOf({ checks, masks = [] }: Contract): string {
  const archived = checks.filter((check) => check !== "repeatable").map((check) => COMPARED[check]);
  return [
    ...(archived.length > 0 ? [`same ${listed(archived)}`] : []),
    ...(checks.includes("repeatable") ? ["the replays agree with each other"] : []),
    ...(masks.length > 0 ? [`masked: ${listed(masks.map(({ name }) => name))}`] : []),
  ].join("; ");
}

const LOOKS: Record<Look, string> = {
  time: "a date or time differs",
  id: "an id differs",
  number: "a number differs",
  word: "a word differs",
  secret: "a token or password differs",
  spacing: "spaces or line breaks differ",
  order: "the same words come in another order",
  added: "the replay has more text",
  missing: "the replay lacks some text",
};

/** Such as `send_email` or `state of orders`. */
function siteOf({ check, tool, path }: Difference): string {
  const table = path?.split("/")[0];
  if (check.startsWith("output")) return tool ?? "a code cell";
  if (check === "repeatable") return `${tool ?? table ?? "a code cell"}, from one replay to the next`;
  if (check === "state" || check === "delta") return COMPARED[check] + (table ? ` of ${table}` : "");
  return COMPARED[check] + (tool ? ` of ${tool}` : "");
}

function changeOf({ check, look }: Difference, checks?: ControlSummary["checks"]): string {
  if (check === "verdict" || check === "tests" || check === "exit-codes") return "not as archived";
  if (check === "output" && checks?.["output-json"].outcome === "match") return "the same JSON, written differently";
  if (check === "output" && checks?.["output-exceptions"].outcome === "match") {
    return "the same error, with another traceback, hint or link";
  }
  if (look) return LOOKS[look];
  return check.startsWith("output") ? "the output differs" : "a value differs";
}

/** Where a run differs and what that looks like, such as `send_email: a date or time differs`. It names no cause. */
export function describeDifference(difference: Difference, summary?: ControlSummary): string {
  return `${siteOf(difference)}: ${changeOf(difference, summary?.checks)}`;
}

/** The reason why something is not archived says so itself. */
const KINDS: Record<UnknownKind, string> = {
  "not archived": "",
  "not observed": "not seen in the replay: ",
  censored: "the replay was cut short: ",
  "not run": "not run: ",
  "not recovered": "not recovered from the log: ",
};

export const describeUnknown = ({ kind, reason }: Pick<Unknown, "kind" | "reason">) => KINDS[kind] + reason;
