/** Lets an id that the replay made stand in for the archive's, in later arguments and in what the replay shows. */
import type { Session } from "../core/environment/session.js";
import type { RenamedId, Renaming } from "../core/environment/tape.js";
import { align, Outline } from "../core/trace/alignment.js";
import { normalizeOutput } from "../core/trace/output.js";
import type { Action, Step } from "../core/trace/trace.js";
import { mapValues } from "../support/map-values.js";
import { takingTurns, wrapSession } from "./wrap-session.js";

/** An id holds nothing else, so swapping one for another cannot break the JSON or the code around it. */
const ID = /[A-Za-z0-9](?:[\w-]*[A-Za-z0-9])?/g;
const isLetterOrDigit = (character = "") => /[A-Za-z0-9]/.test(character);

const textOf = (action: Action) => (action.kind === "call" ? action.arguments : action.code);

/** Replaces each whole occurrence of a key: one that no letter or digit continues. */
function replaceIds(text: string, ids: ReadonlyMap<string, string>): string {
  const present = [...ids.keys()].filter((id) => text.includes(id)).sort((one, other) => other.length - one.length);
  if (present.length === 0) return text;
  const pattern = new RegExp(present.map((id) => id.replace(/\W/g, "\\$&")).join("|"), "g");
  return text.replace(pattern, (id, at: number) => {
    const continuesLeft = isLetterOrDigit(text[at - 1]) && text[at - 2] !== "\\";
    return continuesLeft || isLetterOrDigit(text[at + id.length]) ? id : (ids.get(id) ?? id);
  });
}

/** One attempt's mapping, which is one to one. It is learned as the steps run, since a server makes new ids each time. */
class Renamer {
  /** From the archive's ids to the replay's. */
  private readonly renamed = new Map<string, string>();
  /** For a search: other words, which change in arguments only, and the last step whose action holds each word. */
  private readonly loose = new Map<string, string>();
  private readonly lastNamed = new Map<string, number>();

  constructor(
    private readonly steps: Step[],
    private readonly renaming: Renaming,
  ) {
    for (const [index, { action }] of renaming.loosely ? steps.entries() : []) {
      for (const [word] of textOf(action).matchAll(ID)) if (word.length >= 3) this.lastNamed.set(word, index);
    }
  }

  /** The action with the replay's ids in place of the archive's. */
  action(action: Action): Action {
    const text = replaceIds(textOf(action), new Map([...this.loose, ...this.renamed]));
    return action.kind === "call" ? { ...action, arguments: text } : { ...action, code: text };
  }

  /** Learns the ids that step `index` (from 0) shows, and gives its output with the archive's ids. */
  output(text: string, index: number): string {
    const archived = this.steps[index]?.output;
    const due = this.renaming.ids.filter(({ step }) => step === index + 1);
    if (!archived || !("text" in archived) || (due.length === 0 && !this.renaming.loosely)) return this.text(text);
    const outline = new Outline(normalizeOutput(archived.text));
    const { twins } = align(outline, new Outline(normalizeOutput(text)));
    for (const [at, { text: field }] of outline.fields.entries()) {
      const twin = twins[at]?.text;
      if (twin === undefined || twin === field) continue;
      for (const id of due) this.learn(id, field, twin);
      // A search must see what the attempts that count will see of a renamed id.
      if (this.renaming.ids.some(({ id }) => field.includes(id))) continue;
      for (const word of this.namedLater(field, index)) this.loose.set(word, inPlaceOf(word, field, twin));
    }
    return this.text(text);
  }

  /** Any text of the replay, with the archive's ids. */
  text(text: string): string {
    // An archived id that the replay shows by itself is not the renamed one. Swapping both ways keeps them apart.
    const back = [...this.renamed].map(([archived, replayed]) => [replayed, archived] as const);
    return replaceIds(text, new Map([...this.renamed, ...back]));
  }

  private learn({ id, shape }: RenamedId, field: string, twin: string): void {
    if (!field.includes(id) || this.renamed.has(id)) return;
    const replayed = twin.slice(field.indexOf(id), field.indexOf(id) + id.length);
    const isTaken = this.renamed.has(replayed) || [...this.renamed.values()].includes(replayed);
    if (!isTaken && replayed !== id && new RegExp(`^${shape}$`).test(replayed)) this.renamed.set(id, replayed);
  }

  private namedLater(field: string, index: number): string[] {
    const words = [...(field.match(ID) ?? []), ...(field.match(/[A-Za-z0-9]+/g) ?? [])];
    // A plain word in a later call is more likely the agent's own than a name that the tools made.
    const named = words.filter((word) => (this.lastNamed.get(word) ?? -1) > index && !/^[a-z]{1,7}$/.test(word));
    return named.filter(
      (word) => !this.loose.has(word) && !named.some((longer) => longer !== word && longer.includes(word)),
    );
  }
}

/** What `twin` has where `field` has `word`, or else the word itself. */
function inPlaceOf(word: string, field: string, twin: string): string {
  const start = field.indexOf(word);
  const replayed = twin.slice(start, twin.length - (field.length - start - word.length));
  return /^[\w-]+$/.test(replayed) ? replayed : word;
}

/** A session that takes and shows the archive's ids. `steps` are the archive's, and stay on this side of the host. */
export function renamingIds(session: Session, steps: Step[], renaming: Renaming): Session {
  const renamer = new Renamer(steps, renaming);
  const positions = new Map(steps.map(({ action }, index) => [action, index]));
  const text = (value: string) => renamer.text(value);
  const { inTurn, settled } = takingTurns();
  return wrapSession(session, (send) => inTurn(() => send(session)), {
    step: (action) =>
      inTurn(async () => {
        const { output, requests, ...rest } = await session.step(renamer.action(action));
        const shown = renamer.output(output, positions.get(action) ?? steps.length);
        const made = requests?.map((each) => ({ ...each, request: text(each.request) }));
        return { ...rest, output: shown, ...(made && { requests: made }) };
      }),
    snapshot: () =>
      inTurn(async () => {
        const { tables, deltas, explicitDeltas, ...rest } = await session.snapshot();
        return {
          ...rest,
          tables:
            tables &&
            mapValues(tables, (table) =>
              table.json === undefined ? table : { form: table.form, json: text(table.json) },
            ),
          deltas: deltas && mapValues(deltas, text),
          explicitDeltas: explicitDeltas && mapValues(explicitDeltas, text),
        };
      }),
    end: () => settled().then(() => session.end()),
  });
}
