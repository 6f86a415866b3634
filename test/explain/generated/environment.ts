/** Writes one environment from a seed: its code now and when it was recorded, its calls, and the truth about it. */
import seedrandom from "seedrandom";
import { type Chance, DECOYS, EDITS, type Feature, RESTORABLE, UNRESTORABLE } from "./features.js";

const WORDS = `amber basil cedar dune ember fern grove hazel iris jade kelp lotus maple nectar olive pine quartz reed
sage thyme umber violet willow yarrow`.split(/\s+/);
const IMPORTS = [
  "import hashlib, itertools, json, os, random, secrets, time, uuid",
  "from datetime import datetime, timedelta, timezone",
];
const STYLES = [
  "json.dumps(result)",
  '"\\n".join(f"{key}: {value}" for key, value in result.items())',
  '"Done. " + "; ".join(f"the {key} is {value}" for key, value in result.items())',
];

function chanceOf(seed: number): Chance {
  const random = seedrandom(`environment ${seed}`);
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const words = (count: number) => {
    const left = [...WORDS];
    return Array.from({ length: count }, () => left.splice(between(0, left.length - 1), 1)[0]);
  };
  return { between, words, pick: (items) => items[between(0, items.length - 1)] };
}

/**
 * The features of each of three tools. While a difference stands, a later one that no experiment restores is
 * downstream by definition. So two such causes share a tool, and an edit comes no earlier than they do.
 */
function toolsOf(chance: Chance): Feature[][] {
  const { pick, between } = chance;
  const first = pick([...RESTORABLE, ...RESTORABLE, ...UNRESTORABLE])(chance);
  const second = pick([...RESTORABLE, ...RESTORABLE, ...UNRESTORABLE])(chance);
  const bothStand = !first.restorable && !second.restorable;
  const canPair =
    second.cause !== first.cause &&
    !((first.whole || second.whole) && (bothStand || first.whole === "error" || second.whole === "error"));
  const causes = canPair && between(0, 2) > 0 ? [first, second] : [first];
  const tools: Feature[][] = [[], [], []];
  const standing = between(0, 1);
  for (const feature of causes) tools[feature.restorable ? between(0, 2) : standing].push(feature);
  const isWhole = causes.some(({ whole, restorable }) => whole && !restorable);
  if (between(0, 2) === 0) tools[between(standing + Number(isWhole), 2)].push(pick(EDITS)(chance));
  for (const make of DECOYS.filter(() => between(0, 1))) {
    const decoy = make(chance);
    const tool = pick(tools);
    // Under another seed, a decoy that draws would differ too.
    if (!(decoy.draws && causes.some(({ draws }) => draws))) tool.splice(between(0, tool.length), 0, decoy);
  }
  return tools;
}

export function generateEnvironment(seed: number) {
  const chance = chanceOf(seed);
  const [tools, keys, style] = [toolsOf(chance), chance.words(16), chance.pick(STYLES)];
  const [name, features] = [`shop${seed}`, tools.flat()];
  const lines = new Map<Feature, number>();

  function source(when: "now" | "was"): string {
    const text = [...IMPORTS];
    const add = (line: string, feature?: Feature) => {
      text.push(line);
      if (feature) lines.set(feature, text.length);
    };
    for (const each of features) if (each.global) add(each.global, each.blamed === "global" ? each : undefined);
    text.push(
      "class Shop:",
      "    def __init__(self): self.known, self.balance = [], 0",
      '    def lookup(self, id): return "found" if id in self.known else "no such id"',
      '    def deposit(self): self.balance += 50; return "deposited"',
      '    def withdraw(self): return "paid out" if self.balance else "not enough money"',
    );
    for (const [index, tool] of tools.entries()) {
      text.push(`    def ${keys[index]}(self):`, '        result = {"city": "Zürich"}');
      for (const each of tool.filter(({ now }) => now)) {
        const place = `result["${each.key ?? keys[3 + features.indexOf(each)]}"]`;
        add(`        ${place} = ${each[when] ?? each.now}`, each.blamed === "value" ? each : undefined);
        if (each.isId) add(`        self.known.append(${place})`);
      }
      const whole = tool.find((each) => each.whole && !each.restorable)?.whole;
      const wording = when === "now" ? "is empty" : "is bare";
      if (whole === "error") add(`        raise ValueError("the ${keys[15]} cart of this customer ${wording}")`);
      else if (whole) add(`        return json.dumps(result${when === "now" ? "" : ", ensure_ascii=False, indent=1"})`);
      else add(`        return ${style}`);
    }
    return `${text.join("\n")}\n`;
  }

  const turns = tools.flatMap((tool, index) => [
    [keys[index]],
    ...(tool.some(({ isId }) => isId) ? [["lookup"]] : []),
    ...(tool.some(({ whole }) => whole === "order") ? [["withdraw", "deposit"]] : []),
  ]);
  const usual = { seed: 123, zone: "UTC", hashSeed: chance.between(10, 1e6), ago: chance.between(4e6, 6e7) };
  const world = Object.assign(usual, ...features.map((each) => each.world));
  const [was, now] = [source("was"), source("now")];
  const truth = features.flatMap(({ cause }, at) => {
    const line = lines.get(features[at]);
    return cause ? [{ cause, where: line && `${name}.py:${line}` }] : [];
  });
  return { name, now, recording: { name, source: was, turns, ...world }, truth };
}
