import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { sha256 } from "../../../src/support/hash.js";
import { auditJson, samerun } from "../../helpers/cli.js";
import { tempFolder } from "../../helpers/files.js";
import { hasPython, hasSandbox } from "../../helpers/machine.js";
import { makeRoot, outputsOf, PAPER_RUNS, type Run, SHOWN_LOGIN, stored } from "./experiments.js";
import { itGivesThePapersPatterns } from "./paper.js";

const ODD_CELLS = [
  String.raw`print("trailing  \r\nfeed\x0c\u2028" + "-" * 76 + "\n" + chr(96) * 3 + "\nafter a fence")`,
  "1 +",
  "import socket",
  "",
  "print('lost'); [1][2]",
  "apis.spotify.show_account(access_token='none')",
  "print(datetime.datetime.now())",
];

const RUNS: Run[] = [
  ...PAPER_RUNS,
  { experiment: "odd", task: "cells_1", cells: ODD_CELLS },
  {
    experiment: "odd",
    task: "fences_1",
    cells: ["print(1)", String.raw`print("a\n" + (chr(96) * 3 + "\n\n") * 2 + "b")`],
  },
  { experiment: "odd", task: "seeded_1", cells: [SHOWN_LOGIN, SHOWN_LOGIN], seed: 100, reseed: false },
  { experiment: "slow", task: "loop_1", cells: ["while True: pass"], timeout: 1 },
];

function contentsOf(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .sort()
    .map((name) => {
      const status = statSync(join(folder, name));
      return `${name} ${status.mtimeMs} ${status.isFile() ? sha256(readFileSync(join(folder, name))) : ""}`;
    });
}

describe.skipIf(!hasPython || !hasSandbox)("AppWorld's real runtime and apps (needs Python and bubblewrap)", () => {
  let root: string;
  let untouched: string[];
  const audit = async (...args: string[]) => (await auditJson([...args, "--set", `root=${root}`])).out;

  beforeAll(async () => {
    root = await makeRoot(RUNS);
    untouched = contentsOf(root);
  });

  // The paper's probes are in the release tests, since each imports AppWorld several times.
  describe("on the paper's kinds of run", () => {
    let out: string;
    beforeAll(async () => {
      out = await audit(outputsOf(root));
    });

    itGivesThePapersPatterns(() => out);

    it("reports both assumed settings, and no hint", () => {
      const { caseOf, listing } = stored(out);
      const assumed = caseOf("tokens_1").trace.assumptions?.map(({ setting }) => setting);
      expect(assumed).toEqual([
        { key: "seed", value: 123 },
        { key: "timeout_seconds", value: 60 },
      ]);
      expect(caseOf("tokens_1").attempts[0]?.limits).toMatchObject({ stepTimeout: 90, attemptTimeout: 600 });
      expect(listing).toMatchObject({ hints: [], unreadable: [], warnings: [] });
    });

    it("draws nothing while a world starts, so that our seed stands in for AppWorld's", () => {
      const reads = stored(out).caseOf("tokens_1").attempts[0]?.evidence.start?.reads;
      expect(reads?.filter(({ source }) => source === "rng")).toEqual([]);
    });
  });

  describe("on odd and damaged runs", () => {
    type Damage = [file: string, change?: (text: string) => string];
    const DAMAGE: Record<string, Damage> = {
      row: ["dbs/spotify.jsonl", (text) => text.replaceAll("Focus", "Other")],
      spelling: ["dbs/spotify.jsonl", (text) => text.replace('",[', '", [')],
      statement: ["dbs/spotify.jsonl", (text) => `${text}["DELETE FROM nowhere",[],false]\n`],
      stream: ["dbs/venmo.jsonl"],
      verdict: ["evaluation/report.md", (text) => text.replace("Passed Tests : 2", "Passed Tests : 1")],
      crash: ["logs/environment_io.md", (text) => text.replace("print(token)", "apis.phone.logout(x=object())")],
      data: ["version/data.txt", () => "0.2.0"],
      older: ["version/code.txt", () => "0.1.2"],
      code: ["version/code.txt", () => "0.2.0"],
    };
    let found: ReturnType<typeof stored>;
    /** With one repetition, and without the evaluation file, `repeatable` and `tests` are always unknown. */
    const failing = (id: string, control = "C") => {
      const { repeatable: _, tests: __, ...others } = found.failing(id, control);
      return others;
    };

    beforeAll(async () => {
      const copies = tempFolder();
      const copy = (to: string) => {
        cpSync(join(outputsOf(root), "tasks/tokens_1"), join(copies, to), { recursive: true });
        return join(copies, to);
      };
      for (const [name, [file, change]] of Object.entries(DAMAGE)) {
        const path = join(copy(`${name}/tasks/tokens_1`), file);
        if (change) writeFileSync(path, change(readFileSync(path, "utf8")));
        else rmSync(path);
      }
      copy("task/tasks/absent_1");
      found = stored(await audit(copies, outputsOf(root, "odd"), "--control", "C", "--repeat", "1"));
    });

    it("matches every kind of output, with the text that AppWorld's own reader loses", () => {
      expect(failing("cells_1")).toEqual({});
      expect(found.caseOf("cells_1").trace.steps[0]?.output).toEqual({
        text: `trailing  \r\nfeed\f\u2028${"-".repeat(76)}\n\`\`\`\nafter a fence`,
      });
      const steps = found.caseOf("cells_1").attempts[0]?.evidence.steps;
      expect(steps?.map((step) => Number(step?.failed ?? false)).join("")).toBe("0110110");
      expect(steps?.[5]?.requests).toMatchObject([{ status: 401 }]);
    });

    it("tells other rows from other bytes, and sees another verdict", () => {
      expect(failing("row/tokens_1")).toEqual({ delta: "difference", state: "difference" });
      expect(failing("spelling/tokens_1")).toEqual({ delta: "difference" });
      expect(failing("verdict/tokens_1")).toEqual({ verdict: "difference" });
    });

    it("names a stream that is missing or cannot be applied", () => {
      const missing = "dbs/venmo.jsonl is missing";
      expect(failing("stream/tokens_1")).toEqual({ delta: missing, state: missing });
      expect(failing("statement/tokens_1")).toEqual({
        delta: "difference",
        state: expect.stringMatching(/^dbs\/spotify.jsonl: change \d+ does not fit/),
      });
    });

    it.each([
      ["fences_1", /interaction 2 can be split into code and output in two ways/],
      ["data/tokens_1", /used AppWorld's data 0\.2\.0.*--runtime/],
      ["code/tokens_1", /made by AppWorld 0\.2\.0.*--runtime/],
      ["crash/tokens_1", /AppWorld raised ValueError while running or saving a cell/],
      ["absent_1", /has no task 'absent_1'.*--set root=DIR/],
    ])("knows nothing of %s, and says why", (id, reason) => {
      const why = expect.stringMatching(reason);
      expect(failing(id)).toMatchObject({
        output: why,
        requests: why,
        delta: why,
        verdict: why,
        state: expect.any(String),
      });
      expect(Object.values(failing(id))).not.toContain("difference");
    });

    it("says so when it replays a run on another release", () => {
      expect(failing("older/tokens_1")).toEqual({});
      expect(found.caseOf("older/tokens_1").trace.assumptions?.at(-1)?.text).toMatch(/0\.1\.2; replayed on 0\.1\.3/);
    });

    it("hints at the seed that the tokens fit, and does not use it", () => {
      expect(found.listing.hints).toEqual([{ message: expect.stringContaining("--set seed=100"), cases: 1 }]);
      expect(failing("seeded_1").output).toBe("difference");
    });
  });

  it("uses a declared seed and timeout, and touches nothing of the user's even without a sandbox", async () => {
    const seeded = join(outputsOf(root, "odd"), "tasks/seeded_1");
    const config = { version: 1, set: { seed: 100 }, paths: { [outputsOf(root, "slow")]: { timeout_seconds: 1 } } };
    const file = join(tempFolder({ "samerun.json": JSON.stringify(config) }), "samerun.json");
    const once = ["--control", "N", "--repeat", "1", "--no-sandbox", "--config", file];
    const { failing, caseOf, listing } = stored(await audit(seeded, outputsOf(root, "slow"), ...once));
    for (const id of ["seeded_1", "loop_1"]) expect(Object.keys(failing(id, "N"))).toEqual(["repeatable"]);
    expect(caseOf("loop_1").attempts[0]?.evidence.steps).toMatchObject([{ timedOut: true }]);
    expect(listing.hints).toEqual([]);
  });

  it("asks for the data folder", async () => {
    const { code, stderr } = await samerun(["audit", outputsOf(root)], { env: { APPWORLD_ROOT: undefined } });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/need its data folder.*--set root=DIR/)]);
  });

  it("has left the archives and the data as they were", () => {
    expect(contentsOf(root)).toEqual(untouched);
  });
});
