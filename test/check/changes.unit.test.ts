import { expect, it } from "vitest";
import { type ChangedFact, describeChanges } from "../../src/analyses/check/changes.js";

const partsOf = (name: string, was: ChangedFact["was"], now: ChangedFact["now"]) =>
  describeChanges([{ step: 1, name, was, now }]).map(({ field, was, now }) => [field, was, now]);

it.each([
  ["[1,2,3]", "[2,3]", [["0", "1", undefined]]],
  [
    '{"a":[1,3],"b":1}',
    '{"a":[1,2,3],"b":2}',
    [
      ["a/1", undefined, "2"],
      ["b", "1", "2"],
    ],
  ],
  [
    "[1,2]",
    "[3]",
    [
      ["0", "1", "3"],
      ["1", "2", undefined],
    ],
  ],
])("names what changed from %s to %s", (was, now, parts) => {
  expect(partsOf("output", was, now)).toEqual(parts);
});

it("names the field of an update that only one side makes, but pairs no two different rows", () => {
  const update = ['- {"id":1,"paid":false}', '+ {"id":1,"paid":true}'];
  expect(partsOf("table bills", update, undefined)).toEqual([["paid", "true", "false"]]);
  expect(partsOf("table bills", undefined, update)).toEqual([["paid", "false", "true"]]);
  expect(partsOf("table bills", [update[0], '+ {"id":2,"paid":true}'], undefined)).toHaveLength(2);
});
