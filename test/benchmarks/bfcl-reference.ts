import { relative } from "node:path";
import { expect } from "vitest";
import { type AuditJson, rung } from "../helpers/cli.js";
import { checksOf, reference, sharedArchive } from "./bfcl-agentdojo-helpers.js";

const keyOf = ({ source, id }: AuditJson["cases"][number]) =>
  `${relative(sharedArchive("bfcl"), source)}#${id.split("/").at(-1)}`;

/** Requires the same four results as the reference has, of those cases that it has and that `isWanted`. */
function expectToAgree(audit: AuditJson, control: string, isWanted: (key: string) => boolean) {
  const expected = Object.entries(reference("bfcl")).filter(([key]) => isWanted(key));
  const found = new Map(audit.cases.map((each) => [keyOf(each), checksOf(each, control)]));
  const actual = expected.map(([key]) => {
    const { output, state, verdict, tests } = found.get(key) ?? {};
    return [key, { output, state, verdict, tests }];
  });
  expect(expected.length).toBeGreaterThan(0);
  expect(actual).toEqual(expected);
}

export function expectReference(audit: AuditJson, folder: string, control = "N") {
  expectToAgree(audit, control, (key) => key.startsWith(`${folder}/`));
}

export function expectSampleToAgree(audit: AuditJson, control = "N") {
  const sampled = new Set(audit.cases.map(keyOf));
  expectToAgree(audit, control, (key) => sampled.has(key));
}

/** What an audit of the whole v3 archive must find under `control`: the state that leaked between its cases. */
export function expectV3Findings(audit: AuditJson, control: string) {
  expect(audit.unreadable).toEqual([]);
  expect(rung(audit, "materialized", control)).toEqual([545, 55, 0]);
  expect(rung(audit, "public-state", control)).toEqual([545, 55, 0]);
  const flipped = audit.cases.filter((each) => checksOf(each, control).verdict !== "match");
  expect(flipped.map(({ id }) => id).sort()).toEqual(
    ["base", "miss_func", "miss_param"].map(
      (category) => `bfcl-v3/Salesforce_Llama-xLAM-2-8b-fc-r/multi_turn_${category}_109`,
    ),
  );
  expectReference(audit, "v3", control);
}
