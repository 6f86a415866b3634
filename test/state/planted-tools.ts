/** Records runs with one version of some tools, plants a change in the tools for each run, and audits them again. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import seedrandom from "seedrandom";
import { expect } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { pythonWith } from "../user-environments/support.js";

export type Language = "Python" | "JavaScript";

/** A copy of this folder's tools, and the options that name them. */
export async function toolsIn(language: Language) {
  const extension = language === "Python" ? "py" : "mjs";
  const copy = (name: string) => [name, readFileSync(join(import.meta.dirname, name))];
  const files = Object.fromEntries([copy(`tools.${extension}`), copy(`values.${extension}`)]);
  const cwd = tempFolder({ ...files, "behaviour.json": "{}" });
  const libraries = ["pandas==3.1.2", "numpy==2.4.6", "pydantic==2.14.4"];
  const python = language === "Python" ? ["--python", await pythonWith(...libraries)] : [];
  const options = ["--env", `tools.${extension}`, ...python, ...sandboxFlags];
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);

  async function record(runs: object[]): Promise<string> {
    const out = tempFolder();
    write("runs.jsonl", jsonLines(runs));
    const { code, stderr } = await samerun(["record", "runs.jsonl", ...options, "--out", out], { cwd });
    expect(code, stderr).toBe(0);
    return out;
  }

  async function names(): Promise<Record<"leaves" | "wrappers" | "refused", string[]>> {
    const out = await record([{ id: "names", calls: [{ tool: "names", arguments: {} }] }]);
    const lines = readFileSync(join(out, readdirSync(out)[0]), "utf8").split("\n");
    return JSON.parse(JSON.parse(lines.find((line) => line.includes('"type":"step"'))).output);
  }

  const audit = (archive: string) => auditJson([archive, ...options, "--control", "N", "--repeat", "1"], { cwd });
  return { write, record, names, audit };
}

const OUTPUT_CHANGES = [
  (run) => (run.output.total += 0.01),
  (run) => (run.output.total = String(run.output.total)),
  (run) => run.output.items.reverse(),
  (run) => run.output.items.pop(),
  (run) => (run.output.note = run.output.note.normalize("NFD")),
  (run) => (run.output.note = run.output.note.replace(" ", "  ")),
  (run) => (run.output.more = null),
  (run) => (run.raises = !run.raises),
];

const VERDICT_CHANGES = [
  ["verdict", (verdict) => (verdict.success = !verdict.success)],
  ["verdict", (verdict) => (verdict.tests.extra = true)],
  ["verdict", (verdict) => (verdict.parts.reward += 0.25)],
  ["verdict", (verdict) => (verdict.parts.safe = Number(verdict.parts.safe))],
  ["tests", (verdict) => (verdict.tests = { paid: false, sent: true })],
  ["tests", (verdict) => (verdict.diagnostics = '{"missing":[1]}')],
] as const;

/**
 * Plants `count` changes, one in each run. The first ones visit every hiding place in state, and the rest are drawn.
 * Every `twinEvery`th run has a twin that the change spares. Gives the numbers of changes and of twins.
 */
export async function sweepTools(language: Language, count: number, twinEvery: number) {
  const tools = await toolsIn(language);
  const { leaves, wrappers } = await tools.names();
  const random = seedrandom(`tools in ${language}`);
  const below = (bound: number) => Math.floor(random() * bound);
  const pick = <Item>(items: readonly Item[]) => items[below(items.length)];
  const places = [
    ...leaves.map((leaf) => ({ leaf, wrappers: [] })),
    ...wrappers.map((wrapper) => ({ leaf: "number", wrappers: [wrapper] })),
  ];
  expect(count).toBeGreaterThan(places.length);

  const before = {};
  const after = {};
  const differsIn = {};
  for (let at = 0; at < count; at++) {
    const run = {
      ...(places[at] ?? { leaf: pick(leaves), wrappers: Array.from({ length: 1 + below(3) }, () => pick(wrappers)) }),
      number: 1 + below(200),
      output: { total: below(1000), items: ["tea", below(9)], note: "café crème" },
      raises: random() < 0.2,
      verdict: {
        success: random() < 0.5,
        tests: { paid: true, sent: false },
        parts: { reward: below(4) / 4, safe: true },
        diagnostics: '{"missing":[]}',
      },
    };
    const changed = structuredClone(run);
    const id = `change-${at}`;
    const channel = at < places.length ? "state" : ["output", "verdict", "state", "state"][at % 4];
    differsIn[id] = channel;
    if (channel === "state") changed.number++;
    if (channel === "output") pick(OUTPUT_CHANGES)(changed);
    if (channel === "verdict") {
      const [check, change] = pick(VERDICT_CHANGES);
      change(changed.verdict);
      differsIn[id] = check;
    }
    [before[id], after[id]] = [run, changed];
    if (at % twinEvery === 0) before[`twin-${at}`] = after[`twin-${at}`] = run;
  }

  const calls = ["store", "print"].map((tool) => ({ tool, arguments: {} }));
  tools.write("behaviour.json", JSON.stringify(before));
  const archive = await tools.record(Object.keys(before).map((id) => ({ id, task: { run: id }, calls })));
  tools.write("behaviour.json", JSON.stringify(after));
  const { cases } = await tools.audit(archive);

  const wrong = cases.flatMap(({ id: path, controls: { N } }) => {
    const id = path.split("/").at(-1);
    const isRight = differsIn[id]
      ? N.checks[differsIn[id]] === "difference"
      : ["output", "state", "verdict", "tests"].every((check) => N.checks[check] === "match");
    return isRight ? [] : [`${id} ${differsIn[id] ?? ""}: ${after[id].leaf} in ${after[id].wrappers}`];
  });
  expect(wrong).toEqual([]);
  expect(cases).toHaveLength(Object.keys(before).length);
  return { changes: count, twins: cases.length - count };
}
