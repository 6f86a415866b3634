import { expect, it } from "vitest";
import { misjudged } from "../check/sweep.js";
import { edits, files } from "../ordinary/corpus.js";

const hasPackages = process.env.SAMERUN_ORDINARY_PYTHON !== undefined;

/** The manual lists this limit: an extra call shifts every later id within nanoid's pool of bytes. */
const FALSE_ALARMS = { "short_links.ts": [expect.stringMatching(/^extra-draw-1: changed/)] };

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
      ).toEqual(FALSE_ALARMS[file.name] ?? []);
    },
  );
}
