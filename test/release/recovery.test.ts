// Control R on every file of test/ordinary, and on every wrong edit to them.
import { afterAll, expect, it } from "vitest";
import { edits, files } from "../ordinary/corpus.js";
import { editedUnderR, underR } from "../ordinary/under-r.js";

const tally = (values: string[]) =>
  JSON.stringify(
    Object.fromEntries([...new Set(values)].map((value) => [value, values.filter((each) => each === value).length])),
  );

it("matches at least 95% of the logged runs, a typical one within 10 attempts", async () => {
  const results = [];
  for (const file of files) results.push({ name: file.name, ...(await underR(file)) });
  const outcomes = results.flatMap((result) => result.outcomes);
  const attempts = results.flatMap((result) => result.attempts).sort((one, other) => one - other);
  const missed = results.filter((result) => result.outcomes.some((outcome) => outcome !== "match"));
  console.log(tally(outcomes), `attempts: ${attempts}`, JSON.stringify(missed));
  expect(outcomes.filter((outcome) => outcome === "match").length).toBeGreaterThanOrEqual(0.95 * outcomes.length);
  expect(attempts[attempts.length >> 1]).toBeLessThanOrEqual(10);
  expect(
    results
      .filter(({ renamed }) => renamed)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(["backups.py", "ballots.ts"]);
});

const seen: string[] = [];
afterAll(() => console.log(`Runs that contradict a wrong edit: ${tally(seen)}`));

it.each(edits.filter(({ group }) => group === "wrong"))("does not match $file with $name", async (edit) => {
  const outcomes = await editedUnderR(edit);
  seen.push(...outcomes);
  expect(outcomes).toHaveLength(edit.contradictedBy.length);
  expect(outcomes).not.toContain("match");
});
