import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";

it("doctor gives the cache's size, and prunes only what samerun can make again", async () => {
  const commit = `commits/${"a".repeat(40)}-${"b".repeat(8)}`;
  const kept = ["runtimes/installing/lib.py", "commits/notes/mine.txt", "plugins/receipt"];
  const cache = tempFolder({
    "runtimes/old/samerun-ready": "old\n",
    "runtimes/old/lib.py": "#".repeat(2e6),
    [`${commit}/shop.py`]: "",
    ...Object.fromEntries(kept.map((path) => [path, ""])),
  });
  const packages = tempFolder({ "index.js": " ".repeat(5e6) });
  symlinkSync(packages, join(cache, commit, "node_modules"));
  const doctor = (...flags: string[]) => samerun(["doctor", ...flags], { env: { SAMERUN_CACHE: cache } });

  expect((await doctor()).stdout).toContain("(1 runtime, 1 commit, 2 MB; samerun doctor --prune removes them)");
  const { stdout, stderr } = await doctor("--prune");
  expect(stderr).toContain("Removed 1 runtime, 1 commit, 2 MB");
  expect(stdout).toContain("(0 runtimes, 0 commits, 0 MB)");
  expect(["runtimes/old", commit, ...kept].filter((path) => existsSync(join(cache, path)))).toEqual(kept);
  expect(existsSync(join(packages, "index.js"))).toBe(true);
});
