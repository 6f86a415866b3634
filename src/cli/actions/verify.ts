import { type Problem, type Verification, verifyAudit } from "../../report/verify.js";
import { plural } from "../../support/text.js";
import type { VerifyFlags } from "../commands/verify.js";
import { EXIT } from "../exit-codes.js";
import { printJson, printLines } from "../print.js";

const LABELS = { evidence: "Evidence in", input: "Input", source: "Environment source" };

const line = ({ kind, path, problem }: Problem) =>
  `${LABELS[kind]} ${path}${kind === "evidence" ? ":" : ""} ${problem}`;

function summary({ inputs, sources, problems }: Verification): string[] {
  const checked = `Checked the evidence, ${plural(inputs, "input")} and ${plural(sources, "source")} of the environment`;
  const found = problems.length > 0 ? plural(problems.length, "problem") : "all are as recorded";
  return [...problems.map(line), `${checked}: ${found}.`];
}

export async function verify(reference: string, { json }: VerifyFlags): Promise<number> {
  const verification = await verifyAudit(reference);
  await (json ? printJson(verification) : printLines(summary(verification)));
  return verification.problems.length > 0 ? EXIT.difference : EXIT.done;
}
