import fc from "fast-check";
import { expect, it } from "vitest";
import { JsonNumber } from "../../src/core/trace/json.js";
import { diffTables } from "../../src/core/trace/row-diff.js";
import { sameTable, type Table } from "../../src/core/trace/state.js";

const rows = (json: string): Table => ({ form: "rows", json });

it("tells inserted, deleted and changed rows apart", () => {
  const before = rows('[{"n":25,"id":1},{"n":0,"id":2},{"n":0,"id":3}]');
  const after = rows('[{"id":4,"n":0},{"id":3,"n":0},{"id":1,"n":25.0}]');
  expect(diffTables(before, after)).toEqual({
    inserted: [{ id: 4, n: 0 }],
    deleted: [{ id: 2, n: 0 }],
    changed: [{ key: { id: 1 }, columns: [{ column: "n", before: 25, after: new JsonNumber("25.0") }] }],
  });
});

it("guesses a key of several columns, and takes a given one", () => {
  const before = rows('[{"a":1,"b":1,"n":0},{"a":1,"b":2,"n":0}]');
  const after = rows('[{"a":1,"b":1,"n":0},{"a":1,"b":2,"n":1}]');
  expect(diffTables(before, after)?.changed[0]?.key).toEqual({ a: 1, b: 2 });
  expect(diffTables(before, after, ["n"])?.changed).toEqual([]);
});

it("takes an absent table as empty, and a fingerprint alone as no answer", () => {
  expect(diffTables(undefined, rows("[null,null]"))?.inserted).toEqual([null, null]);
  expect(diffTables({ form: "rows", fingerprint: "ab" }, rows("[]"))).toBeUndefined();
});

it("is empty exactly when the fingerprints agree", () => {
  const row = fc.oneof(fc.record({ id: fc.nat(1), constructor: fc.nat(1) }, { requiredKeys: [] }), fc.constant(null));
  const table = fc.array(row, { maxLength: 3 }).map((content) => rows(JSON.stringify(content)));
  fc.assert(
    fc.property(table, table, (before, after) => {
      const entries = Object.values(diffTables(before, after) ?? {}).flat();
      expect(entries.length === 0).toBe(sameTable(before, after));
    }),
    { numRuns: 500 },
  );
});
