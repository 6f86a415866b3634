import type { Command } from "commander";
import { bindingStudyCommand } from "../studies/binding-command.js";
import { carryoverStudyCommand } from "../studies/carryover-command.js";

export function studyCommand(program: Command): void {
  const study = program.command("study").description("run a study of agents, as traces that can be audited");
  bindingStudyCommand(study);
  carryoverStudyCommand(study);
}
