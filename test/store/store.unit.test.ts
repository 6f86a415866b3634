import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Plan } from "../../src/core/store/plan.js";
import { STORE_FILE, StoredAudit, storeDamage } from "../../src/core/store/stored-audit.js";
import { sqliteDriver } from "../../src/support/sqlite.js";
import { tempFolder } from "../helpers/files.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const Database = sqliteDriver();

const listing = { cases: 1, unselected: 0, skippedFiles: 0, unreadable: [], warnings: [], hints: [] };

function store(folder: string, outputs: string[], repeat = 1): string {
  const audit = StoredAudit.create(folder, { repeat, controls: [] } as Plan);
  audit.addCase(traceOf(outputs));
  audit.freeze(listing);
  audit.addAttempt("run", { control: "N", repetition: 1, evidence: evidenceOf(outputs) });
  audit.close();
  return join(folder, STORE_FILE);
}

function opened<Result>(reference: string, look: (audit: StoredAudit) => Result): Result {
  const audit = StoredAudit.open(reference);
  try {
    return look(audit);
  } finally {
    audit.close();
  }
}

describe("the evidence store", () => {
  it("gives back any text as it was", () => {
    const odd = fc.constantFrom("\ud800", `\0${"a".repeat(64)}`, "\\u0000", "x".repeat(300));
    const texts = fc.array(fc.array(fc.oneof(odd, fc.string({ unit: "binary" }))).map((parts) => parts.join("")));
    const folder = tempFolder();
    fc.assert(
      fc.property(texts, (outputs) => {
        store(folder, outputs);
        const attempts = [{ control: "N", repetition: 1, evidence: evidenceOf(outputs) }];
        expect(opened(folder, (audit) => [...audit.cases()])).toEqual([{ trace: traceOf(outputs), attempts }]);
      }),
      { numRuns: 30 },
    );
    expect(storeDamage(folder)).toEqual([]);
  });

  it("is private, ignored by git, and keeps a large value once", () => {
    const folder = join(tempFolder(), "audit");
    const path = store(folder, Array(50).fill("x".repeat(100_000)));
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");
    expect(statSync(path).size).toBeLessThan(200_000);
  });

  it("keeps earlier audits, and hides one whose cases were never listed", () => {
    const folder = tempFolder();
    store(folder, ["a"], 1);
    store(folder, ["b"], 2);
    StoredAudit.create(folder, { repeat: 3, controls: [] } as Plan).close();
    expect([folder, `${folder}@1`].map((reference) => opened(reference, ({ plan }) => plan.repeat))).toEqual([2, 1]);
    expect(() => StoredAudit.open(`${folder}@3`)).toThrow(/no audit 3; it has 1, 2/);
  });

  it.each(["short marker", `long marker ${"x".repeat(300)}`])("never reads a changed byte as evidence (%#)", (text) => {
    const folder = tempFolder();
    const path = store(folder, [text]);
    const bytes = readFileSync(path);
    bytes.write("M", bytes.indexOf("marker"));
    writeFileSync(path, bytes);
    expect(storeDamage(folder)).toEqual([expect.stringContaining("has changed")]);
    expect(() => opened(folder, (audit) => [...audit.cases()])).toThrow(/samerun verify/);
  });

  it("notices a changed byte anywhere in the file, once its last writer has closed it", () => {
    const folder = tempFolder();
    const writing = StoredAudit.create(folder, { controls: [] } as Plan);
    const path = store(folder, ["a"]);
    writing.freeze(listing);
    expect(storeDamage(folder)).toEqual([]);
    writing.close();
    expect(storeDamage(folder)).toEqual([]);
    const bytes = readFileSync(path);
    for (const at of fc.sample(fc.nat(bytes.length - 1), 60)) {
      writeFileSync(path, bytes.with(at, bytes[at] ^ 1));
      expect(storeDamage(folder), `byte ${at}`).not.toEqual([]);
    }
  });

  it("says that a file which its audit never wrote to holds none", () => {
    const folder = tempFolder({ [STORE_FILE]: "" });
    expect(() => StoredAudit.open(folder)).toThrow(/holds no audit/);
    store(folder, ["a"]);
    expect(opened(folder, (audit) => audit.caseIds())).toEqual(["run"]);
  });

  it("refuses a newer format, and a file that is no store, by name", () => {
    const folder = tempFolder();
    const database = new Database(store(folder, []));
    database.pragma("user_version = 2");
    database.close();
    expect(() => StoredAudit.open(folder)).toThrow(/format 2.*Upgrade samerun/);
    expect(() => StoredAudit.open(tempFolder({ [STORE_FILE]: "plain text, long enough to be no database" }))).toThrow(
      /evidence.sqlite/,
    );
    expect(() => StoredAudit.open(tempFolder())).toThrow(/holds no audit/);
  });
});
