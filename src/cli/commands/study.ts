import type { Command } from "commander";
import { bindingStudyCommand } from "../studies/binding-command.js";
import { carryoverStudyCommand } from "../studies/carryover-command.js";

const STUDIES: ((study: Command) => void)[] = [
  // One a line.
  bindingStudyCommand,
  carryoverStudyCommand,
];

export function studyCommand(program: Command): void {
  const study = program.command("study").description("run a study of agents, as traces that can be audited");
  for (const define of STUDIES) define(study);
}
