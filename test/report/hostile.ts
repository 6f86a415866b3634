import { evidenceOf, traceOf } from "../helpers/runs.js";
import { censored, explained, storeAudit } from "./audits.js";

export const HOSTILE =
  '=1+1 </script><script>window.hacked=1</script><img src=x onerror="window.hacked=1"> ``` `a` | \\| **b** [c](http://d.invalid)' +
  "\n# e\n\u001b[31m\u0007\u0000\uffff ]]> <!-- \\input{f} 50% $g$ \u202e";

/** An audit with `text` wherever an archive or its environment can put some. Unless `inNames`, ids are harmless. */
export function auditHolding(text: string, { inNames = true, restricted = false } = {}): string {
  const name = inNames ? text : "plain";
  const label = restricted ? "plain" : text;
  const json = JSON.stringify(text);
  const state = (value: number) => ({
    [label]: { form: "rows", json: `[{"id":${json},"body":${JSON.stringify(text + value)}}]` },
  });
  const steps = [
    { action: { kind: "call", tool: label, arguments: `{"a":${json}}` }, output: { text: `1 ${text}` } },
    { action: { kind: "cell", code: text }, output: { text } },
  ];
  const archived = {
    states: [{ after: 2, tables: state(1) }],
    deltas: { db: `1 ${json}` },
    verdict: { success: true, parts: { note: text }, tests: [{ name: text, passed: true }] },
  };
  const trace = traceOf([], {
    id: name,
    family: name,
    source: name,
    steps,
    archived,
    restricted,
    incomplete: label,
    assumptions: [{ text: label }],
  });
  const evidence = evidenceOf([`2 ${text}`, text], {
    snapshots: [{ after: 2, tables: state(2), deltas: { db: `2 ${json}` } }],
    verdict: { success: true, parts: { note: "other" }, tests: [] },
    deviations: [`closing failed: ${text}`],
  });
  const crashed = censored("crashed", text);
  crashed.trace.restricted = restricted;
  const side = (output: string) => ({ outputs: [output], changes: [] });
  const aspects = { arguments: "equal", rng: "different", statuses: "unknown", output: "different", rows: "equal" };
  const pairs = [{ repetition: 1, aspects, sides: [side(`1 ${text}`), side(`2 ${text}`)] }];
  const arms = [{ name: "natural", observed: 1, attempted: 1, aspects, diverges: true, pairs }];
  const probe = { version: 1, kind: "continuation", probe: "p", description: "d", scope: "s", leftOut: [] };
  return storeAudit([{ trace, replay: () => evidence }, crashed], {
    listing: { unreadable: [{ source: name, message: label }], warnings: [{ source: name, message: label }] },
    add(audit) {
      explained(name, { detail: label, path: text, example: { archived: text, replayed: text } })(audit);
      audit.addFinding("probe", "p", { ...probe, cases: [{ id: name, restricted, sides: ["N", "C"], arms }] });
    },
  });
}
