import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loadContract } from "../../src/audit/contracts.js";
import { runCheck } from "../../src/core/contract/checks.js";
import { Masking } from "../../src/core/contract/masks.js";
import { filesOfPatch } from "../../src/core/trace/patch.js";

const diff = (path: string, ids = "1234567..89abcde", line = "new") =>
  `diff --git a/${path} b/${path}\nindex ${ids} 100644\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-old\n+${line}\n`;

function check(patch: string | undefined, submitted: string, { lacked = [], ending = "complete" } = {}) {
  const steps = ["black a.py", "submit"].map((code) => ({ action: { kind: "cell", code }, output: { text: "" } }));
  const ran = [{ exitCode: 127, lacked }, ...(ending === "complete" ? [{ exitCode: 0, submitted }] : [])];
  const evidence = { ending, start: {}, snapshots: [], steps: ran.map((command) => ({ output: "", command })) };
  return runCheck("patch", { steps, archived: { patch } }, [[evidence]], new Masking());
}

describe("the check patch", () => {
  it("matches whatever the order of files and the length of blob ids", () => {
    expect(check(diff("a.py") + diff("b.py"), diff("b.py", "12345678..89abcdef") + diff("a.py")).outcome).toBe("match");
  });

  it.each([
    ["a changed line", diff("a.py") + diff("b.py", undefined, "new ")],
    ["another blob", diff("a.py") + diff("b.py", "1234567..89abcdf")],
    ["a missing file", diff("a.py")],
    ["a file given twice", diff("a.py") + diff("b.py") + diff("b.py")],
  ])("names the file with %s", (_, replayed) => {
    expect(check(diff("a.py") + diff("b.py"), replayed)).toMatchObject({ witness: { path: "b.py" } });
  });

  it("is unknown with no patch, without the last step, and for a file that a missing program was to write", () => {
    const lacked = [{ reason: "no black", sign: "black: not found" }];
    expect(check(undefined, "").outcome).toBe("unknown");
    expect(check("", "", { ending: "resource" }).outcome).toBe("unknown");
    expect(check(diff("a.py"), "", { lacked })).toMatchObject({ outcome: "unknown", reason: "no black" });
    expect(check(diff("a.py") + diff("b.py"), "", { lacked }).outcome).toBe("difference");
  });

  it("never matches once a character is changed", () => {
    const patch = `note\n${diff("a.py")}${diff("b c.py")}`;
    const changed = fc.property(fc.nat(patch.length - 1), fc.constantFrom(..."0af \n-x"), (at, character) => {
      fc.pre(patch[at] !== character);
      const other = patch.slice(0, at) + character + patch.slice(at + 1);
      expect(
        filesOfPatch(other)
          .map(({ text }) => text)
          .join(""),
      ).toBe(other);
      expect(check(patch, other).outcome).toBe("difference");
    });
    fc.assert(changed, { seed: 1, numRuns: 1000 });
  });
});

it.each([
  ["diff --git a/x b/y.txt b/x b/y.txt\n", "x b/y.txt", "x b/y.txt"],
  ['diff --git "a/n\\303\\266\\t" "b/n\\303\\266\\t"\n', "nö\t", "nö\t"],
  ["diff --git src/a.py src/a.py\n", "src/a.py", "src/a.py"],
  ["diff --git a/old b/newer\nrename from old\nrename to newer\n", "newer", "old"],
])("reads the names in %j", (text, path, oldPath) => {
  expect(filesOfPatch(text)).toMatchObject([{ path, oldPath }]);
});

it.each([
  [true, "=== 3 passed in 0.52s ===", "== 3 passed in 10.12s ==="],
  [true, "Ran 2 tests in 0.001s\nreal\t0m1.20s", "Ran 2 tests in 1.100s\nreal\t0m0.30s"],
  [true, "<a.B object at 0x7fe904720190>", "<a.B object at 0x7f0000000010>"],
  [true, "total 8\ndrwxrwxrwx 1 root root 4096 Sep 10  2025 src", "total 0\ndrwxr-xr-x 12 me me  60 Dec  1 04:16 src"],
  [true, "-rw-r--r-- 1 root root   19 Sep 10  2025 a", "-rw-rw-r-- 1 me me 19 Dec  1 04:16 a"],
  [false, "-rw-r--r-- 1 root root 19 Sep 10  2025 a", "-rw-r--r-- 1 root root 20 Sep 10  2025 a"],
  [false, "=== 3 passed in 0.52s ===", "=== 2 passed in 0.52s ==="],
  [false, "retry in 5s, total 8", "retry in 6s, total 8"],
])("output-masked finds them equal (%s): %j and %j", async (isEqual, left, right) => {
  const masking = new Masking((await loadContract("output-masked")).masks);
  expect(masking.text(left) === masking.text(right)).toBe(isEqual);
});
