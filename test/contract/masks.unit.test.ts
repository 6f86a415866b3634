import { describe, expect, it } from "vitest";
import { compareJson, compareStream, compareTable } from "../../src/core/contract/compare.js";
import { judge } from "../../src/core/contract/judge.js";
import { type Mask, Masking } from "../../src/core/contract/masks.js";
import { stringifyJson } from "../../src/core/trace/json.js";
import { parseJson } from "../../src/core/trace/parse-json.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const digits = { name: "n", pattern: "\\d+" };
const at = (path: string) => ({ name: "p", path });
const masked = (mask: Mask, json: string) => stringifyJson(new Masking([mask]).value(parseJson(json)));

describe("a mask", () => {
  it("leaves its name wherever its pattern matches a text, and only in texts", () => {
    expect(masked(digits, '{"a":["1 and 22"],"b":3.0,"c":null}')).toBe('{"a":["⟦n⟧ and ⟦n⟧"],"b":3.0,"c":null}');
    expect(new Masking([{ name: "any", pattern: "\\p{Emoji_Presentation}" }]).text("a\u{1f600}")).toBe("a⟦any⟧");
  });

  it("replaces exactly the values at its path", () => {
    expect(masked(at("/a/*/"), '{"a":[1,{"b":2}],"b":[3]}')).toBe('{"a":["⟦p⟧","⟦p⟧"],"b":[3]}');
  });

  it("applies to values and to change streams", () => {
    expect(compareJson("[1,2]", "[3,2]", new Masking([at("decoded/0")]), ["decoded"]).outcome).toBe("match");
    expect(compareJson("[1,2]", "[3,4]", new Masking([at("decoded/0")]), ["decoded"]).outcome).toBe("difference");
    expect(compareStream("db", "at 1\n", "at 2\n", new Masking([digits])).outcome).toBe("match");
  });

  it.each([digits, at("*/0"), at("t")])("%j cannot vouch for a fingerprint, nor excuse a missing table", (mask) => {
    const [kept, rows] = [{ t: { form: "rows", fingerprint: "0" } }, { t: { form: "rows", json: "[]" } }];
    expect(compareTable("t", kept.t, rows.t, new Masking([mask]))).toEqual({
      outcome: "unknown",
      kind: "not archived",
      reason: "a table is kept as a fingerprint, which no mask can be applied to",
    });
    expect(compareTable("t", kept.t, undefined, new Masking([mask])).outcome).toBe("difference");
    expect(compareTable("t", undefined, rows.t, new Masking([mask])).outcome).toBe("difference");
  });

  it("may replace a whole table", () => {
    const [left, right] = ["[1]", "[2]"].map((json) => ({ t: { form: "rows", json } }));
    expect(compareTable("t", left.t, right.t, new Masking([at("t")])).outcome).toBe("match");
  });

  it("is counted only where it was needed", () => {
    const contracts = [
      { name: "plain", checks: ["output"] },
      { name: "mine", checks: ["output", "output-exceptions", "output-json"], masks: [digits] },
    ];
    const fired = (archived: string[], replayed: string[]) =>
      judge(traceOf(archived), [[evidenceOf(replayed)]], contracts).masksFired;
    expect(fired(["at 1", "at 2"], ["at 1", "at 3"])).toEqual({ mine: { n: 6 } });
    const [plain, mine] = contracts;
    const framed = judge(
      traceOf(["Error: 1\n    at f (a.js:1)"]),
      [[evidenceOf(["Error: 1"])]],
      [plain, { ...mine, checks: ["output-exceptions"] }],
    );
    expect(framed.masksFired).toEqual({ mine: {} });
    const masking = new Masking([digits]);
    compareJson('["1"]', '[ "1" ]', masking, []);
    compareStream("db", "1", "1", masking);
    compareTable("t", { form: "rows", json: '["1"]' }, { form: "rows", json: '["1"]' }, masking);
    expect(masking.fired.size).toBe(0);
  });
});
