// A quick part of test/release/recovery.test.ts.
import { join } from "node:path";
import { expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { shared } from "../helpers/files.js";
import { edits, files } from "../ordinary/corpus.js";
import { editedUnderR, underR } from "../ordinary/under-r.js";

it.each(files.filter(({ name }) => ["notes_db.py", "playlist.mjs"].includes(name)))(
  "matches the runs of $name",
  async (file) => {
    expect(await underR(file)).toMatchObject({ outcomes: ["match", "match", "match"], renamed: false });
  },
);

const wrong = edits.filter(
  ({ file, name }) => file === "hotel.py" && /^(ids-swapped|date-beside-start|time-against)/.test(name),
);

it.each(wrong)("finds a difference in $file with $name", async (edit) => {
  expect(await editedUnderR({ ...edit, contradictedBy: edit.contradictedBy.slice(0, 1) })).toEqual(["difference"]);
});

it.skipIf(!shared).each(["rentals.py", "vault.py", "pantry.mjs"])("matches the logged runs of %s", async (name) => {
  const path = join(shared, "cases/ordinary", name);
  const { cases } = await auditJson([
    path.replace(/\.\w+$/, ".jsonl"),
    "--env",
    path,
    "--control",
    "R",
    "--repeat",
    "1",
  ]);
  const results = cases.map(({ controls: { R } }) => [R.checks.output, Boolean(R.recovered?.renamed)]);
  expect(results).toEqual(Array(3).fill(["match", name === "vault.py"]));
});
