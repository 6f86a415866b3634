/** What the readers of both releases share. */
import type { ArchivedOutput, Step } from "../../../plugin.js";

export const SUBMIT = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT";

/** The exit code of a command that the harness killed for taking too long, here and in the environment. */
export const TIMED_OUT = -1;

export type Result = Omit<Step, "action" | "turn">;

export const NO_RESULT: ArchivedOutput = { unknown: "the archive has no result of this command" };

export interface Commands {
  steps: Step[];
  /** How many steps come before the first result that has no command, if there is one. */
  orphanAfter?: number;
}

export function commandStep(code: string, turn: number, result: Result): Step {
  return { action: { kind: "cell", code, tool: "bash" }, turn, ...result };
}

/** The harness keeps what followed the marker's line, so the step printed that line too. */
export function submitting(submission: string, marker = SUBMIT): ArchivedOutput {
  return { text: `${marker}\n${submission}` };
}
