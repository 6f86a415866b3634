/** What `explain` keeps in an audit's store. Pure, so that reports can read it without loading the experiments. */
import type { CheckName } from "../../core/contract/checks.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { groupBy } from "../../support/group-by.js";
import { compareText, listed } from "../../support/text.js";

/** Each cause's name, and what it means to someone who has not read the manual. */
export const CAUSE_IN_WORDS = {
  rng: "a random value is drawn differently",
  clock: "a value comes from the clock",
  entropy: "an id or a token is new in each run",
  "hash-order": "a set comes out in another order",
  timezone: "the time zone is another",
  "environment-version": "the tools or their data have changed",
  "dependency-version": "Python or a library has changed",
  "leaked-state": "an earlier run left something behind",
  "call-order": "the calls of one turn ran in another order",
  "number-spelling": "an equal number is written differently",
  "exception-text": "the same error is worded differently",
  "incomplete-trace": "the log lacks a part of the run",
  "assumed-setting": "samerun had to guess a setting",
  "json-spelling": "the same JSON is written differently",
  "elapsed-time": "a duration was measured",
  "working-folder": "a path is in another folder",
  locale: "the locale is another",
  "directory-order": "a folder is listed in another order",
  "object-address": "a memory address is printed",
  unexplained: "no cause was found",
} as const;
export type CauseName = keyof typeof CAUSE_IN_WORDS;

/** Strongest first. */
const GRADES = ["restores", "sensitive", "resembles"] as const;
export type Grade = (typeof GRADES)[number];

export const GRADE_IN_WORDS: Record<Grade, string> = {
  restores: "confirmed",
  sensitive: "likely",
  resembles: "looks like it",
};

/** Where a check differs. `step` is as in a witness; the verdict has none. */
export interface Site {
  check: CheckName;
  step?: number;
  /** A table, or a path into a value. */
  path?: string;
}

/** Why a case differs, starting at one site. */
export interface Cause extends Site {
  cause: CauseName;
  /** `unexplained` has the weakest grade, which people need not be shown. */
  grade: Grade;
  /** `file:line`, or the release or commit at which the behaviour changed. */
  where?: string;
  /** The experiment and its result, in a sentence. It may name a fitted setting, but quotes no output. */
  detail: string;
  /** The option, contract or change of code that deals with it. */
  remedy: string;
  /** The setting that was found by looking at archived values, if one was. It explains, and never admits. */
  fitted?: string;
  /** The versions that were tried and bring the value back, oldest first. */
  restoredBy?: string[];
  /** The step at which the cause acted, if that is before it showed; 0 is the constructor. */
  origin?: number;
  /** Later sites that differ because of this one, or that no experiment restored while this one stood. */
  downstream: Site[];
  /** Short excerpts around the first differing character; none for a restricted trace. For `repeatable`, two replays. */
  example?: { archived: string; replayed: string };
}

/** One case under one control, in the order of its sites. */
export interface Explanation {
  id: string;
  source: string;
  control: string;
  causes: Cause[];
}

/** Equal causes of several cases. The other fields are those of the first case, and `fitted` says if only it has that. */
export interface CauseGroup extends Cause {
  control: string;
  /** The ids of its cases. */
  cases: string[];
}

export const EXPLANATION = "explanation";

/** The latest explanation of each case and control; with `id`, of that case only. Empty if `explain` has not run. */
export function storedExplanations(audit: StoredAudit, id?: string): Explanation[] {
  const all = [...audit.findings<Explanation>(EXPLANATION, id)];
  return [...new Map(all.map((each) => [JSON.stringify([each.id, each.control]), each])).values()];
}

/** A cause that only makes repetitions disagree does not explain a difference from the archive, if there is one. */
export function mainCauses({ causes }: Explanation): Cause[] {
  const againstArchive = causes.filter(({ check }) => check !== "repeatable");
  return againstArchive.length > 0 ? againstArchive : causes;
}

const kindOf = ({ cause, grade, where, remedy, check }: Cause) =>
  JSON.stringify([cause, grade, where, remedy, check === "repeatable"]);

/** Groups by control, cause, grade and location, largest first. A case with several causes is in several groups. */
export function groupCauses(explanations: Iterable<Explanation>): CauseGroup[] {
  const groups = new Map<string, CauseGroup>();
  const unlike = new Set<CauseGroup>();
  for (const { id, control, causes } of explanations) {
    for (const cause of causes) {
      const key = `${control} ${kindOf(cause)}`;
      const group = groups.get(key) ?? { ...cause, control, cases: [] };
      groups.set(key, group);
      if (group.fitted !== cause.fitted) unlike.add(group);
      if (group.cases.at(-1) !== id) group.cases.push(id);
    }
  }
  for (const group of unlike) {
    if (group.fitted) group.fitted = `${group.fitted} for the first of these, and other values for others`;
  }
  return [...groups.values()].sort(
    (left, right) =>
      right.cases.length - left.cases.length ||
      GRADES.indexOf(left.grade) - GRADES.indexOf(right.grade) ||
      compareText(left.cause, right.cause),
  );
}

/** For people: the main causes, where one that a case has under several controls counts once, as under `N and C`. */
export function groupAcrossControls(explanations: Iterable<Explanation>): CauseGroup[] {
  const once = [...groupBy(explanations, ({ id }) => id).values()].flatMap((ofCase) => {
    const found = ofCase.flatMap((explanation) => mainCauses(explanation).map((cause) => ({ explanation, cause })));
    return [...groupBy(found, ({ cause }) => kindOf(cause)).values()].map((alike): Explanation => {
      const controls = new Set(alike.map(({ explanation }) => explanation.control));
      return { ...alike[0].explanation, control: listed([...controls]), causes: [alike[0].cause] };
    });
  });
  return groupCauses(once);
}
