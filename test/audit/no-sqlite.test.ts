import { join } from "node:path";
import { expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

// The release tests break real installs, and run the remedies.
const NO_BINARY = `
const { dlopen } = process;
process.dlopen = (module, file, ...rest) => {
  if (file.includes("better-sqlite3")) throw new Error("wrong ELF class");
  return dlopen(module, file, ...rest);
};`;

it("blames no file when SQLite cannot be loaded, and gives the remedy that doctor gives", async () => {
  const env = { NODE_OPTIONS: `--require ${join(tempFolder({ "no-binary.cjs": NO_BINARY }), "no-binary.cjs")}` };
  const [audit, doctor] = await Promise.all([
    samerun(["audit", join(projectRoot, "traces/pay.jsonl")], { env }),
    samerun(["doctor", "--json"], { env }),
  ]);
  const { ok, detail, remedy } = JSON.parse(doctor.stdout).findings.find(({ name }) => name === "SQLite");
  expect([audit.code, ok]).toEqual([2, false]);
  expect(detail).toMatch(/^better-sqlite3\S* has no binary that works on Node .*wrong ELF class/);
  expect(remedy).toMatch(/run: npm (rebuild|explore) better-sqlite3/);
  expect(audit.stderr).toContain(`SQLite cannot be loaded: ${detail}.\n${remedy.replace("Everything needs it. ", "")}`);
  expect(audit.stderr).not.toContain("evidence.sqlite");
});
