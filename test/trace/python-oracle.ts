import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { stringifyJson } from "../../src/core/trace/json.js";
import { tryParseJson } from "../../src/core/trace/parse-json.js";

const numbers = fc.stringMatching(/^-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?$/);
const strings = fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.nat().map(String), fc.constant("__proto__"));

/** Compact JSON texts, with numbers in any spelling and keys in any order. */
export const jsonTexts: fc.Arbitrary<string> = fc.letrec<{ value: string }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(numbers, fc.constantFrom("true", "false", "null", "NaN", "-Infinity")),
    strings.map((text) => JSON.stringify(text)),
    fc.array(tie("value"), { maxLength: 4 }).map((items) => `[${items.join(",")}]`),
    fc
      .uniqueArray(fc.tuple(strings, tie("value")), { maxLength: 4, selector: ([key]) => key })
      .map((members) => `{${members.map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(",")}}`),
  ),
})).value;

const noise = fc.constantFrom(..."\"\\,:[]{} \t\n\r\f\0-+.eE01u/'\u00a0", "", "\\u00", '"1":0,', "//");

/** Texts with up to three characters put in, taken out or replaced. Many are no longer JSON. */
export const mangledJsonTexts = fc
  .tuple(jsonTexts, fc.array(fc.tuple(fc.nat(), fc.nat(1), noise), { maxLength: 3 }))
  .map(([text, edits]) =>
    edits.reduce((now, [place, cut, added]) => {
      const at = place % (now.length + 1);
      return (now.slice(0, at) + added + now.slice(at + cut)).toWellFormed();
    }, text),
  );

const ORACLE = `
import json, sys
def read(text):
    keep = lambda spelling: ("number", spelling)
    try:
        return [json.loads(text, parse_int=keep, parse_float=keep, parse_constant=keep,
                           object_pairs_hook=lambda pairs: ("object", list(dict(pairs).items())))]
    except ValueError:
        return None
print(json.dumps([text for text, ours in json.load(sys.stdin) if read(text) != (None if ours is None else read(ours) or "broken")]))`;

/** The texts that we and Python do not both refuse, or both read alike in value, spelling and key order. */
export function compareWithPython(texts: string[]): string[] {
  const pairs = texts.map((text) => {
    const value = tryParseJson(text);
    return [text, value === undefined ? null : stringifyJson(value)];
  });
  return JSON.parse(
    execFileSync("python3", ["-X", "utf8", "-c", ORACLE], { input: JSON.stringify(pairs), encoding: "utf8" }),
  );
}
