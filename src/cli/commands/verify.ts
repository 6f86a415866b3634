import type { Command } from "commander";
import { type Problem, type Verification, verifyAudit } from "../../report/verify.js";
import { plural } from "../../support/text.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import { printJson, printLines } from "../../terminal/output.js";

const LABELS = { evidence: "Evidence in", input: "Input", source: "Environment source" };

const line = ({ kind, path, problem }: Problem) =>
  `${LABELS[kind]} ${path}${kind === "evidence" ? ":" : ""} ${problem}`;

interface VerifyFlags {
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .option("--json", "print the result as JSON")
    .action(exitWith(verify));
}

function summary({ inputs, sources, problems }: Verification): string[] {
  const checked = `Checked the evidence, ${plural(inputs, "input")} and ${plural(sources, "source")} of the environment`;
  const found = problems.length > 0 ? plural(problems.length, "problem") : "all are as recorded";
  return [...problems.map(line), `${checked}: ${found}.`];
}

async function verify(reference: string, { json }: VerifyFlags): Promise<number> {
  const verification = await verifyAudit(reference);
  await (json ? printJson(verification) : printLines(summary(verification)));
  return verification.problems.length > 0 ? EXIT.difference : EXIT.done;
}
