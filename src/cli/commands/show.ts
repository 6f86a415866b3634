import type { Command } from "commander";
import { findCase, findControl, judgeCase } from "../../audit/results.js";
import { StoredAudit } from "../../core/store/stored-audit.js";
import { caseDocument } from "../../report/case/case-document.js";
import type { Detail } from "../../report/case/steps.js";
import { toTerminal } from "../../report/document/terminal.js";
import { fullCaseJson } from "../../report/formats/json.js";
import { caseReader, redactedPlan } from "../../report/model/report.js";
import { keptChoices, reportOptions } from "../../report/options.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import { addDisclosureOptions, commaList, type Flags, positiveInteger } from "../../terminal/flags.js";
import { print } from "../../terminal/output.js";
import { choicesOf } from "../earlier-audit.js";

const USUAL: Detail = { matching: 0, differing: 2000, most: 200, rest: "are shown by --full" };
const FULL: Detail = { ...USUAL, matching: Infinity, differing: Infinity, most: Infinity };

interface ShowFlags extends Flags {
  control?: string[];
  contract?: string[];
  step?: number;
  full?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .argument("<case>", "a run's id, or its end")
    .option("--control <list>", "only these controls", commaList)
    .option("--contract <file>", "judge by a contract of your own too (repeatable)", commaList)
    .option("--step <n>", "only this step, in full", positiveInteger)
    .option("--full", "every step, text and row, however long")
    .option("--json", "print each check with its whole witness, as JSON");
  addDisclosureOptions(command).action(exitWith(show));
}

async function show(reference: string, id: string, flags: ShowFlags): Promise<number> {
  const audit = StoredAudit.open(reference);
  try {
    const options = await reportOptions(choicesOf({ ...flags, contracts: flags.contract }, keptChoices(audit)));
    const { trace, attempts } = findCase(audit, id);
    if ((flags.step ?? 0) > trace.steps.length) {
      throw new InputError(`${trace.id} has ${plural(trace.steps.length, "step")}, so no step ${flags.step}.`);
    }
    const wanted = flags.control?.map((name) => findControl(audit, name));
    const isWanted = (name: string) => wanted?.includes(name) ?? true;
    const plan = { ...redactedPlan(audit, flags), controls: audit.plan.controls.filter(({ name }) => isWanted(name)) };
    const stored = { trace, attempts: attempts.filter(({ control }) => isWanted(control)) };
    const each = caseReader(audit, options)(judgeCase(stored, plan, options.contracts));
    const detail = flags.full || flags.step ? FULL : USUAL;
    await print([flags.json ? fullCaseJson(each) : toTerminal(caseDocument(each, plan, detail, flags.step))]);
    return EXIT.done;
  } finally {
    audit.close();
  }
}
