/** Pairs the fields of an archived output with those of a replayed one, even where records come in another order. */
import { diffArrays } from "diff";
import { groupBy } from "../../support/group-by.js";

/** A run of text between white space, quotes, commas and brackets, such as an id, an amount or a word. */
export interface Field {
  text: string;
  start: number;
}

export interface Alignment {
  /** For each field of the archived text, the replayed field that stands in its place, if one does. */
  twins: (Field | undefined)[];
  /** Lists that hold the same items on both sides, in another order. Each is given in the archive's order. */
  reordered: string[][];
}

interface Node {
  kind: "field" | "block" | "line" | "item";
  children: Node[];
  /** The fields that it covers, from `first` up to, and without, `last`. */
  first: number;
  last: number;
}

const TOKEN = /\\n|\\.|[\n,;()[\]{}]|(?:\d,(?=\d{3}(?!\d))|[^\s,;()[\]{}"'`|<>\\])+/g;
const DEEPEST = 60;
/** Past this many edits between two stretches of fields, only their common ends are paired. */
const MOST_EDITS = 200;

/** A text as nested blocks of lines of comma-separated items, which is how JSON, reprs and tables all look. */
export class Outline {
  readonly fields: Field[] = [];
  readonly root: Node;

  constructor(readonly text: string) {
    const open: Node[] = [];
    const begin = (...kinds: Node["kind"][]) => {
      for (const kind of kinds) open.push({ kind, children: [], first: this.fields.length, last: 0 });
    };
    const end = (count: number) => {
      for (let left = count; left > 0; left--) {
        const node = open.pop() as Node;
        node.last = this.fields.length;
        if (node.last > node.first) open.at(-1)?.children.push(node);
      }
    };
    begin("block", "line", "item");
    this.root = open[0] as Node;
    for (const { 0: token, index } of text.matchAll(TOKEN)) {
      if (token === "\n" || token === "\\n") {
        end(2);
        begin("line", "item");
      } else if (token === "," || token === ";") {
        end(1);
        begin("item");
      } else if ("([{".includes(token)) {
        if (open.length < 3 * DEEPEST) begin("block", "line", "item");
      } else if (")]}".includes(token)) {
        if (open.length > 3) end(3);
      } else if (!token.startsWith("\\")) {
        begin("field");
        this.fields.push({ text: token, start: index });
        end(1);
      }
    }
    end(open.length);
  }

  wordsOf({ first, last }: Node): string[] {
    return this.fields.slice(first, last).map(({ text }) => text);
  }

  textOf({ first, last }: Node): string {
    const [head, tail] = [this.fields[first], this.fields[last - 1]];
    return head && tail ? this.text.slice(head.start, tail.start + tail.text.length) : "";
  }
}

/** The item that each word belongs to, for the words that only one item has. */
function ownersOfWords(items: string[][]): Map<string, number> {
  const uses = items.flatMap((words, item) => [...new Set(words)].map((word) => ({ word, item })));
  const unique = [...groupBy(uses, ({ word }) => word).values()].filter((group) => group.length === 1).flat();
  return new Map(unique.map(({ word, item }) => [word, item]));
}

/** For each archived record, the replayed one that shares most of its telling words; undefined unless nearly all have one. */
function pairRecords(archived: string[][], replayed: string[][]): number[] | undefined {
  const owners = ownersOfWords(replayed);
  const shared = [...ownersOfWords(archived)].flatMap(([word, left]) => {
    const right = owners.get(word);
    return right === undefined ? [] : [{ left, right }];
  });
  const votes = [...groupBy(shared, ({ left, right }) => `${left} ${right}`).values()];
  const [pairs, taken] = [new Map<number, number>(), new Set<number>()];
  const pair = (left: number, right: number) => {
    if (pairs.has(left) || taken.has(right)) return;
    pairs.set(left, right);
    taken.add(right);
  };
  for (const [vote] of votes.sort((one, other) => other.length - one.length)) if (vote) pair(vote.left, vote.right);
  if (pairs.size < archived.length / 2) return undefined;
  for (const at of archived.keys()) pair(at, at);
  const free = [...replayed.keys()].filter((right) => !taken.has(right));
  return archived.map((_, left) => pairs.get(left) ?? free.shift() ?? left);
}

const BULLET = /^[-*•] +/;

/** The lists that hold a moved item: each run of bulleted lines, as in YAML, or else all the items together. */
function listsAmong(items: { text: string; moved: boolean }[]): string[][] {
  if (items.some(({ text, moved }) => moved && !BULLET.test(text))) return [items.map(({ text }) => text)];
  let run = 0;
  const runs = groupBy(items, ({ text }) => (BULLET.test(text) ? run : -++run));
  return [...runs.values()]
    .filter((lines) => lines.some(({ moved }) => moved))
    .map((lines) => lines.map(({ text }) => text.replace(BULLET, "")));
}

export function align(archived: Outline, replayed: Outline): Alignment {
  const twins: Alignment["twins"] = new Array(archived.fields.length);
  const reordered: string[][] = [];

  function pairInOrder(left: number, right: number, count: number): void {
    for (let at = 0; at < count; at++) twins[left + at] = replayed.fields[right + at];
  }

  /** For stretches of another structure. They are paired only if enough is the same to call them one message. */
  function pairByDiff(left: Node, right: Node): void {
    const [olds, news] = [archived.wordsOf(left), replayed.wordsOf(right)];
    const changes = diffArrays(olds, news, { maxEditLength: MOST_EDITS }) ?? [];
    const kept = changes.reduce((sum, { added, removed, count }) => sum + (added || removed ? 0 : count), 0);
    if (left === archived.root && 3 * kept < Math.min(olds.length, news.length)) return;
    let [leftAt, rightAt, removed] = [left.first, right.first, 0];
    for (const change of changes) {
      if (change.added) pairInOrder(leftAt - removed, rightAt, Math.min(removed, change.count));
      else if (!change.removed) pairInOrder(leftAt, rightAt, change.count);
      removed = change.removed ? change.count : 0;
      if (!change.added) leftAt += change.count;
      if (!change.removed) rightAt += change.count;
    }
  }

  function orderOf(left: Node, right: Node): number[] | undefined {
    const isList = left.kind === "block" || left.kind === "line";
    if (!isList || left.children.length < 2) return undefined;
    const olds = left.children.map((child) => archived.wordsOf(child));
    const news = right.children.map((child) => replayed.wordsOf(child));
    const sorted = (items: string[][]) => items.map((words) => words.join(" ")).sort();
    if (sorted(olds).join("\n") !== sorted(news).join("\n")) {
      return olds.every((words) => words.length > 1) ? pairRecords(olds, news) : undefined;
    }
    // The order itself is what differs, as after a shuffle, so the items are paired by their position.
    if (olds.join("\n") !== news.join("\n")) {
      const items = left.children.map((child, at) => ({
        text: archived.textOf(child),
        moved: olds[at]?.join(" ") !== news[at]?.join(" "),
      }));
      reordered.push(...listsAmong(items));
    }
    return undefined;
  }

  function pairNodes(left: Node, right: Node): void {
    if (left.kind === "field" && right.kind === "field") pairInOrder(left.first, right.first, 1);
    else if (left.kind !== right.kind || left.children.length !== right.children.length) pairByDiff(left, right);
    else {
      const order = orderOf(left, right);
      for (const [at, child] of left.children.entries()) pairNodes(child, right.children[order?.[at] ?? at] as Node);
    }
  }

  if (archived.text === replayed.text) pairInOrder(0, 0, twins.length);
  else pairNodes(archived.root, replayed.root);
  return { twins, reordered };
}
