/** What `check` found, for people: what changed first, then one example, and the commands to see and accept it. */
import type { CheckedRun, GateResult, RunChange } from "../../analyses/check/result.js";
import { groupBy } from "../../support/group-by.js";
import { listed, plural, shellCommand } from "../../support/text.js";
import { type Block, code, codeBlock, heading, list, paragraph, type Span, type Text } from "../document/document.js";
import { excerpt, wordDiff } from "../text/word-diff.js";

const MOST_LISTED = 10;
const LONGEST_VALUE = 80;
const LONGEST_SIDE = 400;

/** The arguments of `samerun` that repeat the check, without `--update` or `--case`. */
export interface GateCommand {
  words: string[];
  /** The `--case` options that it was given. */
  selection: string[];
}

function capped(items: Text[]): Block {
  const more = items.length - MOST_LISTED;
  return list(more > 1 ? [...items.slice(0, MOST_LISTED), `and ${more} more`] : items);
}

const subjectOf = ({ tool, step }: Pick<RunChange, "tool" | "step">) =>
  tool ?? (step === 0 ? "at the start" : "at the end");
const value = (text: string) => excerpt(text, LONGEST_VALUE);

/** Rows are written `+ {…}` where a step added them, and `- {…}` where it removed them. */
function rowSentence({ was, now }: RunChange): string | undefined {
  const row = was === undefined || now === undefined ? /^([-+]) (.*)/s.exec(was ?? now ?? "") : null;
  return row
    ? `${now === undefined ? "no longer" : "now"} ${row[1] === "+" ? "adds" : "removes"} ${value(row[2] ?? "")}`
    : undefined;
}

function whatChanged(change: RunChange): Span[] {
  const { kind, table, field, was, now } = change;
  if (kind === "error") {
    const named = (error = "") =>
      error === "raised" ? "an exception" : error === "flagged" ? "a result marked as an error" : error;
    if (was !== undefined && now !== undefined) return [`fails with ${named(now)}, was ${named(was)}`];
    return [`${now === undefined ? "no longer" : "now"} fails with ${named(now ?? was)}`];
  }
  const within: Span[] = {
    output: [],
    request: ["in a request, "],
    verdict: ["in the verdict, "],
    state: ["in ", code(table ?? ""), ", "],
  }[kind];
  if (field !== undefined) {
    const [is, before] = [now === undefined ? "gone" : value(now), was === undefined ? "absent" : value(was)];
    return [...within, code(field), ` is ${is}, was ${before}`];
  }
  if (kind === "state" && !was && !now)
    return ["the table ", code(table ?? ""), now === undefined ? " is gone" : " is new"];
  const sentence = kind === "state" ? rowSentence(change) : undefined;
  if (sentence) return [...within, sentence];
  const verb = kind === "output" ? "prints" : "has";
  if (was !== undefined && now !== undefined)
    return [...within, `${verb} `, code(value(now)), ", was ", code(value(was))];
  return [...within, `${now === undefined ? "no longer" : "now"} ${verb} `, code(value(now ?? was ?? ""))];
}

export function changeSentence(change: RunChange): Span[] {
  const why = change.dependsOn ? [`, for other values of the new ${listed(change.dependsOn.slice(0, 3))}`] : [];
  return [`${subjectOf(change)}: `, ...whatChanged(change), ...why];
}

export function changeSides({ kind, whole }: RunChange): Block {
  const worded = (text: string) => (kind === "state" ? text.replace(/^\+ /, "adds ").replace(/^- /, "removes ") : text);
  const [was, now] = wordDiff(worded(whole.was), worded(whole.now), LONGEST_SIDE);
  return {
    kind: "sides",
    sides: [
      { label: "was", text: was },
      { label: "now", text: now },
    ],
  };
}

/** By tool and kind of change. What runs show first leads, since the rest may only follow from it. */
function groupsOf(runs: CheckedRun[]) {
  const all = runs.flatMap((run) => run.changes.map((change) => ({ run, change })));
  const kindOf = ({ change }: (typeof all)[number]) =>
    JSON.stringify([
      subjectOf(change),
      change.kind,
      change.table,
      change.field?.replace(/\b\d+\b/g, ""),
      !change.was,
      !change.now,
    ]);
  const groups = [...groupBy(all, kindOf).values()].map((members) => ({
    ...members[0],
    runs: new Set(members.map(({ run }) => run)).size,
    leads: new Set(members.filter(({ run, change }) => run.changes[0]?.step === change.step).map(({ run }) => run))
      .size,
    isUniform: members.every(
      ({ change }) => change.was === members[0].change.was && change.now === members[0].change.now,
    ),
  }));
  return groups.sort((one, other) => other.leads - one.leads || other.runs - one.runs);
}

const placeOf = (change: RunChange) => (change.step ? `step ${change.step}, ${change.tool}` : subjectOf(change));

/** Each text or row that changed in a run. */
export function runDetails({ changes }: CheckedRun): Block[] {
  const distinct = groupBy(changes, ({ step, kind, table, whole }) => JSON.stringify([step, kind, table, whole]));
  return [...distinct.values()].flatMap(([change]) => [
    paragraph(`${placeOf(change)}, `, change.table === undefined ? change.kind : code(change.table), ":"),
    changeSides(change),
  ]);
}

function changeBlocks({ runs, written, isRevision }: GateResult, { words, selection }: GateCommand): Block[] {
  const changed = runs.filter(({ outcome }) => outcome === "changed");
  const groups = groupsOf(changed);
  const [first] = groups;
  if (!first) return [];
  const summary = capped(
    groups.map(({ change, runs: count, isUniform }) => [
      ...changeSentence(change),
      ` (${plural(count, "run")}${isUniform ? "" : ", with other values too"})`,
    ]),
  );
  if (written) return [summary];
  const typed = (...more: string[]) => codeBlock(shellCommand(["samerun", ...words, ...more]));
  const example =
    changed.length === 1
      ? [heading(first.run.id, 3), ...runDetails(first.run)]
      : [
          heading(`For example ${first.run.id}, ${placeOf(first.change)}`, 3),
          changeSides(first.change),
          paragraph("To see all that changed in that run:"),
          typed("--case", first.run.id),
        ];
  const accept = [
    paragraph("If it is meant, accept it (with --case, for those runs alone):"),
    typed(...selection, "--update"),
  ];
  return [summary, ...example, ...(isRevision ? [] : accept)];
}

function headline({ runs, against, written, gone }: GateResult): string {
  const count = (outcome: CheckedRun["outcome"]) => runs.filter((run) => run.outcome === outcome).length;
  const counts = { changed: count("changed"), new: count("new"), unknown: count("unknown"), gone: gone.length };
  const others = Object.entries(counts).flatMap(([name, number]) => (number > 0 ? [`${number} ${name}`] : []));
  const sum = (of: "compared" | "ran") =>
    plural(
      runs.reduce((total, run) => total + run[of], 0),
      "step",
    );
  if (written === "created") return `Wrote ${against}: ${plural(runs.length, "run")}, ${sum("ran")}. Commit it.`;
  const all = listed([...others, `${count("same")} the same`]);
  if (written) return `Updated ${against}: ${all}.`;
  if (others.length === 0) return `No change from ${against} in ${plural(runs.length, "run")}, ${sum("compared")}.`;
  const lead =
    counts.changed > 0 ? `${counts.changed} of ${plural(runs.length, "run")} changed` : "Not every run was compared";
  return `${lead}. Against ${against}: ${all}.`;
}

function openBlocks({ runs, gone, unreadable, written }: GateResult, { words, selection }: GateCommand): Block[] {
  const open = runs.filter(({ outcome }) => outcome === "unknown" || (outcome === "new" && !written));
  const byReason = [...groupBy(open, ({ outcome, reason }) => `${outcome}: ${reason}`)];
  const such = (first: string, count: number) => ` (${count > 1 ? `${count} runs, such as ` : ""}${first})`;
  const items = [
    ...byReason.map(([reason, group]) => excerpt(reason, 600) + such(group[0].id, group.length)),
    ...(gone[0] !== undefined && !written
      ? [`gone: it is in the baseline, but in no log${such(gone[0], gone.length)}`]
      : []),
    ...unreadable.map(({ source, message }) => `unreadable: ${source}: ${message}`),
  ];
  const isStale = !written && (gone.length > 0 || open.some(({ outcome }) => outcome === "new"));
  const update = [
    paragraph("To bring the baseline up to date:"),
    codeBlock(shellCommand(["samerun", ...words, ...selection, "--update"])),
  ];
  return items.length > 0 ? [heading("Not compared", 3), capped(items), ...(isStale ? update : [])] : [];
}

/** Such as `3-5, 9`. */
function ranges(lines: number[]): string {
  const runs = groupBy(lines.entries(), ([at, line]) => line - at).values();
  return [...runs].map((run) => [...new Set([run[0][1], run.at(-1)?.[1]])].join("-")).join(", ");
}

function unrunBlocks({ unrun, isRevision }: GateResult): Block[] {
  if (!unrun)
    return isRevision ? [paragraph("This environment cannot tell which of the changed lines the logs ran.")] : [];
  const items = unrun.map(({ file, lines, unloaded }) => [
    code(file),
    unloaded ? ": no run imports it" : `: ${ranges(lines)}`,
  ]);
  return items.length > 0 ? [heading("Changed lines that no log ran, and so were not checked", 3), capped(items)] : [];
}

function noteBlocks({ runs, skipped, written }: GateResult): Block[] {
  const leftOut = runs.flatMap((run) => run.leftOut.map((each) => ({ run, ...each })));
  const varying = [...groupBy(leftOut, (each) => `${subjectOf(each)}, ${each.fact}`)].map(([place, group]) => {
    const { pattern } = group[0];
    const shown = excerpt(pattern, LONGEST_VALUE, Math.max(0, pattern.indexOf("‹any ") - LONGEST_VALUE / 2));
    return [`${place}: `, code(shown), ` (${plural(new Set(group.map(({ run }) => run)).size, "run")})`];
  });
  const strays = runs.flatMap(({ id, strayErrors }) => strayErrors.map((step) => `step ${step} of ${id}`));
  const unrecovered = runs.flatMap(({ id, unrecovered: at }) =>
    at ? `${at.step ? `step ${at.step}` : "the end"} of ${id}` : [],
  );
  const notes = [
    ...(skipped > 0 ? [`${plural(skipped, "run")} without calls ${skipped === 1 ? "was" : "were"} skipped.`] : []),
    ...(strays.length > 0 && runs.every(({ outcome }) => outcome !== "changed")
      ? [
          `${plural(strays.length, "step")} raised an error that the log does not show, such as ${strays[0]}, so little of the tool ran. The data may not be what the log had.`,
        ]
      : []),
    ...(written === "created" && !runs.some(({ changedState }) => changedState)
      ? [
          "No step was seen to store anything. If your tools keep data, give the environment or the context a state() method.",
        ]
      : []),
    ...(unrecovered.length > 0
      ? [
          `In ${plural(unrecovered.length, "run")}, no ids and times were found that give what was logged, as at ${unrecovered[0]}. ` +
            "Others stand in, so your tools may take another branch than they did then. Timestamps in the log help, as does --set clock=TIME.",
        ]
      : []),
  ];
  return [
    ...(varying.length > 0
      ? [heading("Left out, since it varies between replays of the same code", 3), capped(varying)]
      : []),
    ...notes.map((note) => paragraph(note)),
  ];
}

export function gateDocument(result: GateResult, command: GateCommand): Block[] {
  return [
    heading(headline(result)),
    ...changeBlocks(result, command),
    ...openBlocks(result, command),
    ...unrunBlocks(result),
    ...noteBlocks(result),
  ];
}
