import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyEdit, edits, files } from "./corpus.js";

test("every edit applies once, changes its file and names only runs that were logged", () => {
  expect(edits.length).toBeGreaterThan(0);
  for (const file of files) {
    const source = readFileSync(file.path, "utf8");
    const lines = readFileSync(file.log, "utf8").trim().split("\n");
    const runs = lines.map((line) => JSON.parse(line).id);
    for (const edit of edits.filter((each) => each.file === file.name)) {
      const label = `${file.name} ${edit.name}`;
      expect(applyEdit(edit), label).not.toBe(source);
      expect(edit.contradictedBy.length > 0, label).toBe(edit.group === "wrong");
      expect(runs, label).toEqual(expect.arrayContaining(edit.contradictedBy));
    }
  }
});
