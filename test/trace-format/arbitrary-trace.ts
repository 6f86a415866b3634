import fc from "fast-check";
import type { Trace } from "../../src/core/trace/trace.js";

const awkward = fc.constantFrom(
  "__proto__",
  "constructor",
  "2",
  "10",
  "",
  "\ud800",
  "\udfff\udfff\udfff",
  "a\r\nb\u2028",
);
const text = fc.oneof(fc.string({ unit: "binary", maxLength: 8 }), awkward);
const record = <T>(required: object, optional: object) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) as never[] }) as fc.Arbitrary<T>;
const dictionary = (value: fc.Arbitrary<unknown>) =>
  fc.array(fc.tuple(text, value), { maxLength: 3 }).map(Object.fromEntries);
const list = (item: fc.Arbitrary<unknown>, minLength = 0) => fc.array(item, { minLength, maxLength: 4 });

const objectText = fc.oneof(
  dictionary(fc.jsonValue({ maxDepth: 2 })).map((value) => JSON.stringify(value)),
  fc.constantFrom(
    '{"b":25.0,"10":1e3,"2":12345678901234567890,"n":NaN}',
    '{"spaced": [1, 2],\n "again": 1, "again": "\\u00e9"}',
    `{"deep":${"[".repeat(399)}${"]".repeat(399)}}`,
  ),
);
const jsonText = fc.oneof(objectText, fc.json({ maxDepth: 2 }));
const scalar = fc.oneof(
  text,
  fc.boolean(),
  fc.double().filter((number) => !Object.is(number, -0)),
);

const step = record(
  {
    action: fc.oneof(
      record({ kind: fc.constant("call"), tool: text, arguments: objectText }, {}),
      record({ kind: fc.constant("cell"), code: text }, { tool: text }),
    ),
    output: fc.oneof(record({ text }, { isError: fc.boolean() }), record({ unknown: text }, {})),
  },
  { turn: fc.nat(), skip: text, noEffect: fc.boolean(), doubt: text, timedOut: fc.boolean() },
);

const form = fc.constantFrom("rows", "value");
const table = fc.oneof(
  record({ form, json: jsonText }, { fingerprint: text }),
  record({ form, fingerprint: text }, {}),
);

const verdict = record(
  {},
  {
    success: fc.boolean(),
    passed: fc.nat(),
    failed: fc.nat(),
    total: fc.nat(),
    parts: dictionary(scalar),
    tests: list(record({ name: text, passed: fc.boolean() }, {})),
    diagnostics: jsonText,
  },
);

/** Any trace that the type allows, but for its `source`. */
export const arbitraryTrace = list(step).chain((steps) =>
  record<Trace>(
    {
      id: text.filter(Boolean),
      family: text,
      task: objectText,
      settings: dictionary(scalar),
      steps: fc.constant(steps),
      archived: record(
        {},
        {
          decoded: jsonText,
          requests: list(jsonText),
          deltas: dictionary(text),
          states: list(record({ after: fc.nat(steps.length), tables: dictionary(table) }, { whole: fc.boolean() }), 1),
          verdict,
          absent: record({}, { decode: text, requests: text, delta: text, state: text, verdict: text }),
        },
      ),
    },
    {
      environment: text,
      release: text,
      assumptions: list(record({ text }, { setting: record({ key: text, value: scalar }, {}) })),
      stepsUnknown: text,
      incomplete: text,
      apps: list(text),
      restricted: fc.boolean(),
      synthetic: fc.boolean(),
      annotations: objectText,
    },
  ),
);
