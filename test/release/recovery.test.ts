// Control R on every file of test/ordinary, and on every wrong edit to them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { edits, files } from "../ordinary/corpus.js";
import { editedUnderR, underR } from "../ordinary/under-r.js";
import { JAVASCRIPT_IDIOMS, PYTHON_IDIOMS } from "../recover/idioms.js";
import { auditRuns, type Call, chatLog, outputsUnder, printedBy, pythonTools } from "../recover/support.js";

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

it("matches nine in ten of the idioms, on logs that are made anew", async () => {
  const inPython = pythonTools(PYTHON_IDIOMS, "import base64, email.utils, string");
  const branches = Object.entries(JAVASCRIPT_IDIOMS).map(([name, code]) => `if (tool === "${name}") return ${code};`);
  const inJavaScript = `import crypto from "node:crypto";\nexport class Environment { call(tool) { ${branches.join("\n")} } }`;
  const folder = tempFolder({ "tools.mjs": inJavaScript });
  const tools = new (await import(join(folder, "tools.mjs"))).Environment();
  const printed = (name: string): Call => [
    name,
    {},
    ((value) => (typeof value === "string" ? value : JSON.stringify(value)))(tools.call(name)),
  ];
  const twice = (idioms: object, run: (name: string) => Call[]) =>
    Object.fromEntries(Object.keys(idioms).map((name) => [name, run(name)]));
  writeFileSync(
    join(folder, "runs.jsonl"),
    chatLog(twice(JAVASCRIPT_IDIOMS, (name) => [printed(name), printed(name)])),
  );
  const audits = [
    await auditRuns(
      inPython,
      twice(PYTHON_IDIOMS, (name) => printedBy(inPython, [name, name], { TZ: "America/Chicago" })),
      "--control",
      "R",
    ),
    await auditJson([join(folder, "runs.jsonl"), "--env", join(folder, "tools.mjs"), "--control", "R"]),
  ];
  const outcomes = audits.flatMap((audit) => Object.entries(outputsUnder(audit)));
  const missed = outcomes.filter(([, outcome]) => outcome !== "match");
  console.log(`${outcomes.length} idioms, of which these do not match: ${JSON.stringify(missed)}`);
  expect(missed.length).toBeLessThanOrEqual(outcomes.length / 10);
});
