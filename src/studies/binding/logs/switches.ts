import { InputError } from "../../../support/errors.js";
import { plural } from "../../../support/text.js";
import { estimate, sum } from "../../shared/statistics.js";
import { type StudyTable, tableOf } from "../../shared/study-report.js";
import type { LoggedRun } from "./read-run.js";
import type { SlotMap } from "./slot-map.js";

/** What can be said with no gold entities. A slot that matches no call is an error. */
export function switchTables(runs: LoggedRun[], map: SlotMap): StudyTable[] {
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
