/** Which step wrote each file, for an environment whose table `written` lists the files written so far. */
import { z } from "zod";
import type { Evidence } from "../../core/environment/evidence.js";
import { plural } from "../../support/text.js";
import { type Block, code, heading, table } from "../document/document.js";
import type { CaseInFull } from "../model/report.js";
import { leftOut } from "../sections/common.js";
import type { Detail } from "./steps.js";

const writtenRows = z.array(z.looseObject({ path: z.string() })).catch([]);

/** By path, the steps after which the file was not as before, such as `3` or `7 (removed)`. */
function stepsByFile({ snapshots }: Evidence): Map<string, string[]> {
  const steps = new Map<string, string[]>();
  let before = new Map<string, string>();
  for (const { after, tables } of snapshots) {
    const rows = writtenRows.parse(JSON.parse(tables?.written?.json ?? "[]"));
    const now = new Map(rows.map((row) => [row.path, row.removed ? "removed" : JSON.stringify(row)]));
    for (const path of new Set([...before.keys(), ...now.keys()])) {
      if (before.get(path) === now.get(path)) continue;
      const isGone = (now.get(path) ?? "removed") === "removed";
      steps.set(path, [...(steps.get(path) ?? []), isGone ? `${after} (removed)` : String(after)]);
    }
    before = now;
  }
  return steps;
}

export function writtenFiles({ attempts, redactor }: CaseInFull, { most, rest }: Detail): Block[] {
  const attempt = attempts.find(({ evidence }) => evidence.steps.some((step) => step?.command));
  const files = attempt ? [...stepsByFile(attempt.evidence)] : [];
  if (!attempt || files.length === 0) return [];
  const rows = files.slice(0, most).map(([path, steps]) => [code(redactor.quote(path)), steps.join(", ")]);
  return [
    heading(`Files written in replay ${attempt.repetition} under ${attempt.control}`),
    table(["file", "by step"], rows),
    ...leftOut(files.length, rows.length, `of its ${plural(files.length, "file")} ${rest}`),
  ];
}
