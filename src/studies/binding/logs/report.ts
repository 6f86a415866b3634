/** The measures over any archive, given a slot map. */

import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { Trace } from "../../../core/trace/trace.js";
import { InputError } from "../../../support/errors.js";
import { compareText, plural } from "../../../support/text.js";
import { estimate, ratio, sum } from "../../shared/statistics.js";
import { type StudyReport, type StudyTable, tableOf } from "../../shared/study-report.js";
import {
  curves,
  type Episode,
  ratioColumns,
  type Score,
  scoredColumn,
  scoreEpisode,
  totalColumn,
  unscoredColumn,
  wrongColumn,
} from "../measures.js";
import { type Binding, bindingReader } from "../slots.js";
import type { SlotMap } from "./slot-map.js";

interface BoundCall {
  /** Counts from 1, as `show` does. */
  step: number;
  tool: string;
  bindings: Binding[];
}

export interface LoggedRun {
  id: string;
  family: string;
  restricted?: boolean;
  calls: BoundCall[];
  /** Absent where no gold entity is known. */
  score?: Score;
}

/** A call is one scored step, and wrong if any of its slots is. */
function episodeOf(calls: BoundCall[], gold: Map<string, string>, map: SlotMap): Episode {
  const steps = calls.flatMap(({ bindings }) => {
    const known = bindings.filter(({ slot }) => gold.has(slot));
    if (known.length === 0) return [];
    const wrong = known.filter(({ slot, entity }) => gold.get(slot) !== entity);
    const derived = (wrong.length > 0 ? wrong : known).every(({ slot }) => map.derived.has(slot));
    return [{ outcome: wrong.length > 0 ? ("wrong" as const) : ("right" as const), derived }];
  });
  return { steps };
}

/** Keeps of each trace only its bindings, so that an archive need not fit in memory. */
export function logReader(map: SlotMap): (trace: Trace) => LoggedRun {
  const bindingsOf = bindingReader(map.arguments);
  return (trace) => {
    const calls = trace.steps.flatMap(({ action }, index) => {
      if (action.kind !== "call") return [];
      const bindings = bindingsOf(action.tool, tryParseJson(action.arguments));
      return bindings.length > 0 ? [{ step: index + 1, tool: action.tool, bindings }] : [];
    });
    const gold = map.goldOf(trace);
    const score = gold.size > 0 ? scoreEpisode(episodeOf(calls, gold, map)) : undefined;
    return { id: trace.id, family: trace.family, restricted: trace.restricted, calls, score };
  };
}

/** What can be said with no gold entities. A slot that matches no call is an error. */
function switchTables(runs: LoggedRun[], map: SlotMap): StudyTable[] {
  const slots = Object.keys(map.arguments).map((slot) => {
    const bySlot = runs.map((run) => {
      const uses = run.calls.flatMap(({ step, tool, bindings }) =>
        bindings.filter((binding) => binding.slot === slot).map(({ entity }) => ({ step, tool, entity })),
      );
      const switches = uses.flatMap((use, index) => {
        const from = uses[index - 1]?.entity ?? use.entity;
        return from === use.entity ? [] : [{ run, slot, from, ...use }];
      });
      return { family: run.family, uses: uses.length, switches };
    });
    if (bySlot.every(({ uses }) => uses === 0)) {
      throw new InputError(
        `${map.source}: the slot ${JSON.stringify(slot)} matches no call in ${plural(runs.length, "run")}; ` +
          "check the names of its tools and arguments",
      );
    }
    return { slot, runs: bySlot, switches: bySlot.flatMap(({ switches }) => switches) };
  });
  const shown = (run: LoggedRun, entity: string) => (run.restricted ? "(withheld)" : entity);
  const note = "A switch is a call that names another entity than the slot's last call did. It may well be right.";
  return [
    tableOf({ name: "switches-by-slot", title: "Binding switches", note }, slots, [
      ["slot", "Slot", "text", ({ slot }) => slot],
      ["calls", "Calls", "count", ({ runs }) => sum(runs, ({ uses }) => uses)],
      ["runs", "Runs that bind it", "count", ({ runs }) => sum(runs, ({ uses }) => uses > 0)],
      ["switches", "Switches", "count", ({ switches }) => switches.length],
      [
        "switched",
        "Runs with a switch, of those that bind it twice",
        "percent",
        ({ runs }) =>
          estimate(
            runs,
            ({ switches }) => switches.length > 0,
            ({ uses }) => uses > 1,
            { cluster: (run) => run.family },
          ),
      ],
    ]),
    tableOf(
      { name: "switches", title: "Where a binding switched" },
      slots.flatMap(({ switches }) => switches),
      [
        ["case", "Case", "text", ({ run }) => run.id],
        ["step", "Step", "count", ({ step }) => step],
        ["tool", "Tool", "text", ({ tool }) => tool],
        ["slot", "Slot", "text", ({ slot }) => slot],
        ["from", "From", "text", ({ run, from }) => shown(run, from)],
        ["to", "To", "text", ({ run, entity }) => shown(run, entity)],
      ],
    ),
  ];
}

const LONGEST_CURVE = 10;

type GoldRun = Score & Pick<LoggedRun, "id" | "family">;

function goldTables(runs: GoldRun[]): StudyTable[] {
  const byFamily = { cluster: (run: GoldRun) => run.family };
  const acted = runs.filter(({ curve }) => curve.length > 0);
  const affected = runs.filter(({ wrong }) => wrong > 0);
  const manner = (run: Score) => (["drift", "propagation", "recovery"] as const).filter((flag) => run[flag]).join(", ");
  const note =
    "Over the runs with a scored step. Success means that every binding was right, not that the task was done.";
  return [
    tableOf(
      { name: "failures", title: "Against the gold entities", note },
      [{ label: "", runs: acted }],
      [
        totalColumn("workflows", "Runs", () => 1),
        scoredColumn,
        wrongColumn,
        ...ratioColumns(["drift", "propagation", "recovery", "success"], byFamily),
      ],
    ),
    tableOf(
      { name: "slots", title: "Severity, by slot" },
      [{ label: "", runs }],
      [...ratioColumns(["compounding", "wrongPrimary", "wrongDerived"], byFamily), unscoredColumn],
    ),
    tableOf({ name: "wrong-runs", title: "Runs with a wrong entity" }, affected, [
      ["case", "Case", "text", ({ id }) => id],
      ["wrong", "Wrong steps", "percent", ({ wrong, curve }) => ratio(wrong, curve.length)],
      ["manner", "As", "text", manner],
    ]),
  ];
}

export function logReport(logged: LoggedRun[], map: SlotMap): StudyReport {
  const runs = logged.toSorted((left, right) => compareText(left.id, right.id));
  const report: StudyReport = {
    version: 1,
    study: "binding",
    title: map.hasGold ? "Binding drift" : "Binding switches",
    notes: [`${plural(runs.length, "run")}. Brackets are 95% bootstrap intervals over families of runs.`],
    tables: switchTables(runs, map),
    plots: [],
  };
  if (!map.hasGold) {
    report.notes.push(
      "The slot map gives no gold entities, so this says where bindings switched, not which were wrong.",
    );
    return report;
  }
  const scored = runs.flatMap(({ id, family, score }) => (score ? [{ id, family, ...score }] : []));
  if (scored.length === 0) {
    throw new InputError(`${map.source}: its gold entities match no run. The first has the id ${runs[0]?.id}`);
  }
  if (scored.length < runs.length) {
    report.notes.push(
      `No gold entity is given for ${plural(runs.length - scored.length, "run")}: only switches count them.`,
    );
  }
  const longest = Math.min(
    LONGEST_CURVE,
    scored.reduce((most, { curve }) => Math.max(most, curve.length), 1),
  );
  report.tables.unshift(...goldTables(scored));
  report.plots = curves("by-step", "", [{ label: "all runs", runs: scored }], longest);
  return report;
}
