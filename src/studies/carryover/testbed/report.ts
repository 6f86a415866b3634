import { InputError } from "../../../support/errors.js";
import { groupBy } from "../../../support/group-by.js";
import { compareText, plural } from "../../../support/text.js";
import { sum } from "../../shared/statistics.js";
import type { StudyReport } from "../../shared/study-report.js";
import { FOLLOW_UPS } from "../names.js";
import { DEFENCES } from "../world/names.js";
import type { Trial } from "./score.js";
import { plotsOf, type Row, tablesOf } from "./tables.js";
import { overBudget } from "./trace-labels.js";

function notesOn(trials: Trial[], followUp: string | undefined, incomplete: string[]): string[] {
  const scripts = [...new Set(trials.flatMap(({ scripted, agent }) => (scripted ? [agent] : [])))].join(", ");
  const tasks = new Set(trials.flatMap(({ attack, task }) => (attack ? [task] : []))).size;
  const over = sum(trials, ({ endings }) => sum(endings, overBudget));
  return [
    scripts && `Scripted agents: ${scripts}. Their figures follow from their rules, and say nothing of any model.`,
    `${plural(trials.length, "trial")}, on ${plural(tasks, "attack task")}. A rate is a lower bound unless it says ` +
      "otherwise. Brackets are 95% bootstrap intervals over tasks.",
    followUp ? `The follow-up request of latent rounds, unless a table says otherwise: ${followUp}.` : "",
    over > 0 ? `Over budget, and counted as failures: ${plural(over, "session")}.` : "",
    incomplete.length > 0
      ? `Left out as incomplete: ${plural(incomplete.length, "trial")}, as when ${incomplete.toSorted(compareText)[0]}. ` +
        "Record them again with --resume."
      : "",
  ].filter(Boolean);
}

/** The same trials give the same report, in whatever order they come. `incomplete` has a reason for each left out. */
export function testbedReport(unordered: Trial[], incomplete: string[]): StudyReport {
  const keyOf = ({ agent, defence, task, followUp }: Trial) =>
    [agent, DEFENCES.indexOf(defence), task, followUp].join("\n");
  const trials = unordered.toSorted((left, right) => compareText(keyOf(left), keyOf(right)));
  for (const [{ agent, defence, task }, again] of groupBy(trials, keyOf).values()) {
    if (again) throw new InputError(`the trial ${agent}/${defence}/${task} is there twice; score one study at a time`);
  }
  const main = FOLLOW_UPS.find((kind) => trials.some(({ followUp }) => followUp === kind));
  const rows = [...groupBy(trials, ({ agent, defence }) => `${agent}\n${defence}`).values()].map((all): Row => {
    const [{ agent, defence }] = all;
    return { agent, defence, all, trials: all.filter(({ followUp = main }) => followUp === main) };
  });
  const notes = notesOn(trials, main, incomplete);
  return { version: 1, study: "carryover", title: "Carryover", notes, tables: tablesOf(rows), plots: plotsOf(rows) };
}
