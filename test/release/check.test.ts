import { expect, it } from "vitest";
import { misjudged } from "../check/sweep.js";
import { edits, files } from "../ordinary/corpus.js";

const hasPackages = process.env.SAMERUN_ORDINARY_PYTHON !== undefined;

for (const file of files) {
  const needs = file.needsPythonPackages ? " (needs SAMERUN_ORDINARY_PYTHON)" : "";
  it.skipIf(needs && !hasPackages)(
    `fails each wrong edit of ${file.name}, and passes each harmless one${needs}`,
    async () => {
      expect(
        await misjudged(
          file,
          edits.filter((edit) => edit.file === file.name),
        ),
      ).toEqual([]);
    },
  );
}
