import { expect, it } from "vitest";
import type { Aspects, ProbeResult } from "../../src/analyses/probe/result.js";
import { redactedProbe } from "../../src/report/model/findings.js";

const common = { version: 1 as const, probe: "p", description: "", scope: "", leftOut: [] };
const aspects: Aspects = { arguments: "equal", rng: "equal", statuses: "equal", output: "equal", rows: "different" };
const rowDiff = [{ table: "payroll", inserted: 1, deleted: 0, changed: 0, lines: [] }];
const arms = [{ name: "a", observed: 1, attempted: 1, aspects, pairs: [{ repetition: 1, aspects, rowDiff }] }];
const exported = { before: "match", naive: "difference", retained: "match", rows: "equal", trackers: "equal" } as const;
const attempts = [{ repetition: 1, ...exported, affected: ["payroll"] }];

it.each<ProbeResult>([
  { ...common, kind: "continuation", cases: [{ id: "1", sides: ["left", "right"], arms }] },
  { ...common, kind: "export", cases: [{ id: "1", control: "C", observed: 1, attempted: 1, attempts }] },
  {
    ...common,
    kind: "search",
    budget: { seed: 1, actions: 1, spent: 1 },
    pairs: { admitted: 1, continued: 1 },
    found: [],
    notFound: [{ tool: "payroll", tried: 1 }],
  },
])("only --redact hides the names of tools and tables in the result of a $kind probe", (result) => {
  expect(redactedProbe(result, {})).toEqual(result);
  expect(JSON.stringify(redactedProbe(result, { redact: true }))).not.toContain("payroll");
});
