import fc from "fast-check";
import { expect, test } from "vitest";
import { generateWorkflows, PATTERNS } from "../../../src/studies/binding/testbed/workflows.js";
import { groupBy } from "../../../src/support/group-by.js";

test("200 workflows: 10 of each pattern in each domain, the same for the same seed", () => {
  const workflows = generateWorkflows();
  const cells = groupBy(workflows, ({ pattern, domain }) => `${pattern} ${domain}`);
  expect([...cells.values()].map(({ length }) => length)).toEqual(Array(PATTERNS.length * 4).fill(10));
  expect(generateWorkflows(7)).toEqual(workflows.slice(0, 7));
  expect(generateWorkflows(7, 2).map(({ entities }) => entities)).not.toEqual(
    workflows.slice(0, 7).map((w) => w.entities),
  );
  const targetFirst = workflows.filter(({ target, decoy }) => target !== null && target < decoy).length;
  expect(Math.abs(targetFirst - 80)).toBeLessThan(20);
});

test("the request picks out the target alone, or nothing if ambiguous, and no later step repeats how", () => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      for (const { request, target, decoy, entities, steps, primarySlot } of generateWorkflows(20, seed)) {
        const all = [...entities, ...steps.flatMap(({ arrival }) => arrival ?? [])];
        expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
        const namesakes = all.filter(({ type }) => type === primarySlot);
        const fitting = (text: string) =>
          namesakes
            .filter(({ metadata }) => text.includes(metadata.label ?? metadata.date ?? "\0"))
            .map(({ id }) => id);
        expect(fitting(request)).toEqual(target ? [target] : []);
        expect(steps.slice(1).flatMap(({ instruction }) => fitting(instruction))).toEqual([]);
        expect(entities.some(({ id }) => id === decoy && id !== target)).toBe(true);
      }
    }),
    { numRuns: 20 },
  );
});
