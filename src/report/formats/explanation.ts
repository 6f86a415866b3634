/** The result of `explain`, for people. */

import type { Explained } from "../../analyses/explain/explain.js";
import {
  CAUSE_IN_WORDS,
  type Cause,
  type CauseGroup,
  type Explanation,
  GRADE_IN_WORDS,
  groupAcrossControls,
  mainCauses,
  type Site,
} from "../../analyses/explain/findings.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { groupBy } from "../../support/group-by.js";
import { listed, plural, shellCommand } from "../../support/text.js";
import { type Block, heading, inOneLine, list, paragraph, type Span, styled, table } from "../document/document.js";
import { Redactor, redactorFor } from "../text/redactor.js";

const MOST_DOWNSTREAM = 6;

function siteText({ check, step, path }: Site): string {
  const what = check === "repeatable" ? `${path} between repetitions` : `${check}${path ? ` ${path}` : ""}`;
  if (step === undefined) return what;
  return step === 0
    ? `${what} at the start`
    : `${what} ${check === "output" || path === "output" ? "at" : "after"} step ${step}`;
}

const inWords = ({ cause, check }: Cause) =>
  CAUSE_IN_WORDS[cause] + (check === "repeatable" ? ", so two replays disagree" : "");

/** The plain words, and then our own terms, which the manual and the JSON use. */
function title(found: Cause): Span[] {
  const { cause, grade, where } = found;
  const terms = `${cause}${cause === "unexplained" ? "" : `, ${grade}`}`;
  return [styled("strong", inWords(found)), where ? `, at ${where}` : "", styled("dim", ` (${terms})`)];
}

function causeBlocks(audit: StoredAudit, id: string, cause: Cause, lead: string): Block[] {
  const { check, detail, example, fitted, downstream, remedy, restoredBy = [] } = cause;
  const stored = audit.case(id);
  const redactor = stored ? redactorFor(stored, {}) : new Redactor();
  const labels = check === "repeatable" ? ["one replay", "another"] : ["archive", "replay"];
  const texts = example ? [example.archived, example.replayed] : [];
  const sides = texts.map((text, at) => ({ label: labels[at] ?? "", text: inOneLine(redactor.text(text)) }));
  const more = downstream.length > MOST_DOWNSTREAM ? `, and ${downstream.length - MOST_DOWNSTREAM} more` : "";
  const later = downstream.slice(0, MOST_DOWNSTREAM).map(siteText).join(", ") + more;
  return [
    paragraph(`${lead}${siteText(cause)}. ${redactor.label(detail)}`),
    ...(sides.length > 0 ? [{ kind: "sides", sides } as const] : []),
    ...(restoredBy.length > 1 ? [paragraph(`Tried, and restored by: ${restoredBy.join(", ")}.`)] : []),
    ...(fitted ? [paragraph(`Fitted to the log, and not recorded in it: ${fitted}.`)] : []),
    ...(later ? [paragraph(`Later differences that may follow from it: ${later}.`)] : []),
    paragraph(styled("strong", "What to do: "), remedy),
  ];
}

function overview(groups: CauseGroup[], showsControls: boolean): Block {
  const head = ["runs", "why", "how sure", ...(showsControls ? ["under"] : []), "where"];
  const cellsOf = (group: CauseGroup) => [
    inWords(group),
    group.cause === "unexplained" ? "" : GRADE_IN_WORDS[group.grade],
    ...(showsControls ? [group.control] : []),
    group.where ?? "",
  ];
  // Groups that differ only in their remedy would look like one row given twice.
  const rows = [...groupBy(groups, (group) => cellsOf(group).join()).values()]
    .map((alike) => ({ runs: new Set(alike.flatMap(({ cases }) => cases)).size, cells: cellsOf(alike[0]) }))
    .sort((left, right) => right.runs - left.runs)
    .map(({ runs, cells }) => [String(runs), ...cells]);
  return table(head, rows, "rl");
}

function groupBlocks(audit: StoredAudit, groups: CauseGroup[]): Block[] {
  return groups.flatMap((group): Block[] => {
    const [id = ""] = group.cases;
    const summary = [`${plural(group.cases.length, "run")} under ${group.control}: `, ...title(group)];
    return [paragraph(""), { kind: "fold", summary, blocks: causeBlocks(audit, id, group, `Such as ${id}, `) }];
  });
}

/** Controls that give the same result are shown once. */
function caseBlocks(audit: StoredAudit, explanations: Explanation[]): Block[] {
  const keyOf = ({ id, causes }: Explanation) =>
    JSON.stringify([id, causes.map((cause) => ({ ...cause, example: undefined }))]);
  return [...groupBy(explanations, keyOf).values()].flatMap((alike) => {
    const [{ id, causes }] = alike;
    return [
      heading(`${id} under ${listed(alike.map(({ control }) => control))}`),
      ...causes.map(
        (cause): Block => ({ kind: "fold", summary: title(cause), blocks: causeBlocks(audit, id, cause, "In the ") }),
      ),
    ];
  });
}

function headline({ explanations, experiments }: Explained): string {
  const count = (some: Explanation[]) => new Set(some.map(({ id }) => id)).size;
  const all = count(explanations);
  const open = count(explanations.filter((each) => mainCauses(each).some(({ cause }) => cause === "unexplained")));
  const [whole, none] = all === 1 ? ["it is", "it is not"] : ["all are", "none is"];
  const result =
    open === 0 ? `${whole} explained` : `${open === all ? none : plural(all - open, "is", "are")} fully explained`;
  const isGuess = ({ cause, grade }: Cause) => cause !== "unexplained" && grade === "resembles";
  const guessed = count(explanations.filter((each) => mainCauses(each).some(isGuess)));
  const doubt = guessed > 0 ? ` In ${plural(guessed, "run")}, a cause rests only on how the difference looks.` : "";
  return `${plural(all, "run differs", "runs differ")}, and ${result} (${plural(experiments, "experiment")}).${doubt}`;
}

export function explanationDocument(
  audit: StoredAudit,
  explained: Explained,
  { cases = [], controls }: { cases?: string[]; controls?: string[] },
): Block[] {
  const { explanations, skipped, warnings } = explained;
  const byCase = cases.length > 0;
  if (explanations.length === 0) {
    const scope = `${byCase ? "these runs" : "this audit"}${controls ? ` under ${listed(controls)}` : ""}`;
    return [paragraph(`Nothing to explain: no check of ${scope} found a difference.`)];
  }
  const groups = groupAcrossControls(explanations);
  const under = listed([...new Set(explanations.map(({ control }) => control))], "or");
  const scope = `That counts every run that differs under control ${under}, from its log or from one replay to the next, even if it replays under another. A run may have several causes.`;
  const next = shellCommand(["samerun", "explain", audit.folder, ...cases, "--versions"]);
  return [
    paragraph(styled("strong", headline(explained))),
    ...(byCase ? [] : [paragraph(scope), overview(groups, new Set(groups.map(({ control }) => control)).size > 1)]),
    ...(groups.some(({ remedy }) => remedy.includes("--versions")) ? [paragraph(`Next: ${next}`)] : []),
    ...(byCase ? caseBlocks(audit, explanations) : groupBlocks(audit, groups)),
    ...(skipped.length > 0
      ? [heading("Skipped versions"), list(skipped.map(({ version, reason }) => `${version}: ${reason}`))]
      : []),
    ...(warnings.length > 0 ? [heading("Notes"), list(warnings)] : []),
  ];
}
