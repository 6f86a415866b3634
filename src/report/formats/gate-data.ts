/** What `check` found, for programs: JSON and JUnit. */
import type { CheckedRun, GateResult, RunOutcome } from "../../analyses/check/result.js";
import { outcomeOfGate } from "../../analyses/check/result.js";
import { spansOf } from "../document/document.js";
import { escapeMarkup, openingTag, tag } from "../document/html.js";
import { toTerminal } from "../document/terminal.js";
import { changeSentence, runDetails } from "./gate.js";

const GONE = "it is in the baseline, but in no log";

/** What `samerun check --json` prints. */
export interface CheckResult {
  version: 1;
  /** `changed` if any run is; else `unknown` if anything was not compared. */
  outcome: "same" | "changed" | "unknown";
  cases: {
    id: string;
    outcome: RunOutcome;
    /** Of the first change. The step is 0 for the state at the start; the verdict has none. */
    step?: number;
    tool?: string;
    /** The first change, or why the run is new or unknown, in a sentence. */
    message?: string;
    changes?: {
      step?: number;
      tool?: string;
      kind: string;
      table?: string;
      field?: string;
      was?: string;
      now?: string;
    }[];
    leftOut?: { step?: number; tool?: string; fact: string; pattern: string }[];
  }[];
  /** The ids that only the baseline has. Unless it was updated, they are among the cases too, as unknown. */
  gone: string[];
  /** How many runs had no call. */
  skipped: number;
  unreadable: { source: string; message: string }[];
  /** With `against`: the changed lines that no run reached. */
  unrun?: { file: string; lines: number[]; unloaded: boolean }[];
}

function messageOf({ changes: [first], reason }: CheckedRun): string | undefined {
  return first
    ? spansOf(changeSentence(first))
        .map(({ text }) => text)
        .join("")
    : reason;
}

export function gateData(result: GateResult): CheckResult {
  const { runs, gone, skipped, unreadable, unrun, written } = result;
  const cases = runs.map((run) => {
    const { id, outcome, changes, leftOut } = run;
    const parts = changes.map(({ whole: _, ...change }) => change);
    const found = changes[0] && { step: changes[0].step, tool: changes[0].tool, changes: parts };
    return { id, outcome, message: messageOf(run), ...found, ...(leftOut.length > 0 && { leftOut }) };
  });
  const missing = written ? [] : gone.map((id) => ({ id, outcome: "unknown" as const, message: GONE }));
  return {
    version: 1,
    outcome: outcomeOfGate(result),
    cases: [...cases, ...missing],
    gone,
    skipped,
    unreadable,
    unrun,
  };
}

/** A test is a run. One that was not compared is an error, since it keeps the gate from passing. */
export function gateJunit({ runs, gone, unreadable, written }: GateResult): string {
  const error = (message = "") => tag("error", { message });
  const resultOf = (run: CheckedRun) => {
    if (run.outcome === "same" || (written && run.outcome !== "unknown")) return "";
    if (run.outcome !== "changed") return error(`${run.outcome}: ${run.reason}`);
    return tag("failure", { message: messageOf(run) }, escapeMarkup(toTerminal(runDetails(run), { color: false })));
  };
  const tests = [
    ...runs.map((run) => ({ name: run.id, file: run.source, result: resultOf(run) })),
    ...(written ? [] : gone).map((name) => ({ name, result: error(`gone: ${GONE}`) })),
    ...unreadable.map(({ source, message }) => ({ name: source, result: error(`unreadable: ${message}`) })),
  ];
  const count = (name: string) => tests.filter(({ result }) => result.startsWith(`<${name}`)).length;
  const suite = { name: "samerun check", tests: tests.length, failures: count("failure"), errors: count("error") };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    openingTag("testsuites", suite),
    `  ${openingTag("testsuite", suite)}`,
    ...tests.map(({ result, ...test }) => `    ${tag("testcase", { classname: suite.name, ...test }, result)}`),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
