/** Plants one small change at a time in a case that matches, on the archive's side or the replay's, in every channel. */
import { join } from "node:path";
import seedrandom from "seedrandom";
import { expect } from "vitest";
import { runAudit } from "../../src/audit/audit.js";
import { CHECK_NAMES, type CheckName, CODING_CHECKS, runCheck } from "../../src/core/contract/checks.js";
import { Masking } from "../../src/core/contract/masks.js";
import type { Evidence } from "../../src/core/environment/evidence.js";
import type { Tables } from "../../src/core/trace/state.js";
import type { Trace, Verdict } from "../../src/core/trace/trace.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

/** The built-in world runs no shell command, so test/coding plants the changes for the other checks. */
const WORLD_CHECKS = CHECK_NAMES.filter((name) => !CODING_CHECKS.includes(name));

interface Case {
  trace: Trace;
  replays: Evidence[];
}

/** The same view of an archive and of an attempt, through which either can be changed. */
interface Side {
  outputs: { holder: object; key: string }[];
  requests: { holder: object; key: string | number }[];
  tables: Tables;
  deltas: Record<string, string>;
  verdict: Verdict;
  decoded: { decoded?: string };
}

function archiveSide({ steps, archived }: Trace): Side {
  return {
    outputs: steps.map(({ output }) => ({ holder: output, key: "text" })),
    requests: archived.requests.map((_, key) => ({ holder: archived.requests, key })),
    tables: archived.states.at(-1).tables,
    deltas: archived.deltas,
    verdict: archived.verdict,
    decoded: archived,
  };
}

function replaySide(evidence: Evidence): Side {
  const { tables, deltas } = evidence.snapshots.at(-1);
  return {
    outputs: evidence.steps.map((holder) => ({ holder, key: "output" })),
    requests: evidence.steps.flatMap(({ requests = [] }) => requests.map((holder) => ({ holder, key: "request" }))),
    tables,
    deltas,
    verdict: evidence.verdict,
    decoded: evidence,
  };
}

let random = seedrandom("");
const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)] as Item;

/** Replaces a letter or digit with another, drops it, doubles it or changes its case. */
function editText(text: string): string {
  const { index = 0, 0: old = "" } = pick([...text.matchAll(/[a-z\d]/gi)]) ?? {};
  const others = ["", old + old, old.toUpperCase(), old.toLowerCase(), ..."x7\u00e9"].filter((each) => each !== old);
  return text.slice(0, index) + pick(others) + text.slice(index + old.length);
}

/** Changes one leaf, key or item, and leaves valid JSON. It shares no code with what is tested. */
function editValue(value: unknown): unknown {
  if (typeof value === "string") return editText(value);
  if (typeof value === "number") return pick([value + 1, value + 0.5, String(value), null]);
  if (typeof value !== "object" || value === null) return pick([0, "", []]);
  const entries = Object.entries(value);
  const entry = pick(entries);
  const edit = entry ? pick(["deeper", "deeper", "deeper", "drop", "add"]) : "add";
  if (edit === "deeper") entry[1] = editValue(entry[1]);
  else if (edit === "drop") entries.splice(entries.indexOf(entry), 1);
  else entries.push(["planted", entry?.[1] ?? null]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

const editJson = (json: string) => JSON.stringify(editValue(JSON.parse(json)));

/** Makes a change and gives the checks that must see it, or nothing if this side has no place for one. */
const CHANNELS: Record<string, (side: Side) => CheckName[] | undefined> = {
  output({ outputs }) {
    const { holder, key } = pick(outputs) ?? {};
    // The frames of an exception are left out of one check on purpose.
    if (!holder || /\n\s+at /.test(holder[key])) return undefined;
    holder[key] = editText(holder[key]);
    return ["output", "output-exceptions", "output-json"];
  },
  requests({ requests }) {
    const { holder, key } = pick(requests) ?? {};
    if (!holder) return undefined;
    holder[key] = editJson(holder[key]);
    return ["requests"];
  },
  rows({ tables }) {
    const table = pick(Object.values(tables));
    table.json = editJson(table.json);
    delete table.fingerprint;
    return ["state"];
  },
  "number types"({ tables }) {
    const table = pick(Object.values(tables));
    const found = pick([...table.json.matchAll(/(?<=[^\\]":\d+)[,}]/g)]);
    if (!found) return undefined;
    table.json = `${table.json.slice(0, found.index)}.0${table.json.slice(found.index)}`;
    delete table.fingerprint;
    return ["state"];
  },
  fingerprints({ tables }) {
    const table = pick(Object.values(tables));
    if (!table.fingerprint) return undefined;
    table.fingerprint = editText(table.fingerprint);
    if (random() < 0.5) delete table.json;
    return ["state"];
  },
  tables({ tables }) {
    if (random() < 0.5) delete tables[pick(Object.keys(tables))];
    else tables.planted = { form: "rows", json: "[]" };
    return ["state"];
  },
  deltas({ deltas }) {
    const name = pick(Object.keys(deltas));
    deltas[name] = pick([editText(deltas[name]), `${deltas[name]}\n`, ` ${deltas[name]}`]);
    return ["delta"];
  },
  verdict({ verdict }) {
    const part = pick(["success", "passed", "failed", "total"] as const);
    verdict[part] = part === "success" ? !verdict.success : verdict[part] + 1;
    return ["verdict"];
  },
  tests({ verdict: { tests } }) {
    const test = pick(tests);
    pick([
      () => (test.passed = !test.passed),
      () => (test.name = editText(test.name)),
      () => tests.push(test),
      () => tests.splice(tests.indexOf(test), 1),
    ])();
    return ["tests"];
  },
  decoding({ decoded }) {
    decoded.decoded = editJson(decoded.decoded);
    return ["decode"];
  },
};

const outcomeOf = (name: CheckName, { trace, replays }: Case) =>
  runCheck(
    name,
    trace,
    replays.map((evidence) => [evidence]),
    new Masking(),
  ).outcome;

/** Audits shipped traces, and gives the cases that match in every check. */
export async function matchingCases(sample?: number): Promise<Case[]> {
  const selection = { archives: [join(projectRoot, "traces")], sample };
  const audit = await runAudit({ selection, out: tempFolder(), controls: ["C"] });
  const cases = [...audit.cases()].map(({ trace, attempts }) => {
    // The built-in world has no decoder, so both sides are given the run's actions as their decoded calls.
    trace.archived.decoded = JSON.stringify(trace.steps.map(({ action }) => action));
    return { trace, replays: attempts.map(({ evidence }) => ({ ...evidence, decoded: trace.archived.decoded })) };
  });
  audit.close();
  return cases.filter((each) => WORLD_CHECKS.every((name) => outcomeOf(name, each) === "match"));
}

/** Each change must make exactly its own checks differ. Gives the number planted in each channel. */
export function plantChanges(cases: Case[], count: number, seed: string): Record<string, number> {
  random = seedrandom(seed);
  const planted = Object.fromEntries(Object.keys(CHANNELS).map((channel) => [channel, 0]));
  for (let done = 0; done < count; ) {
    const [{ trace, replays }, channel, place] = [pick(cases), pick(Object.keys(CHANNELS)), pick([-1, -1, 0, 1])];
    const changed = { trace: place < 0 ? structuredClone(trace) : trace, replays: [...replays] };
    if (place >= 0) changed.replays[place] = structuredClone(replays[place]);
    const expected = CHANNELS[channel](place < 0 ? archiveSide(changed.trace) : replaySide(changed.replays[place]));
    if (!expected) continue;
    if (place >= 0 && channel !== "requests" && channel !== "decoding") expected.push("repeatable");
    const outcomes = WORLD_CHECKS.map((name) => `${name} ${outcomeOf(name, changed)}`);
    const wanted = WORLD_CHECKS.map((name) => `${name} ${expected.includes(name) ? "difference" : "match"}`);
    expect(outcomes, `change ${done}, in the ${channel} of ${trace.id}`).toEqual(wanted);
    planted[channel]++;
    done++;
  }
  return planted;
}
