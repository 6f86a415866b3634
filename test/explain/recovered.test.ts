/** What `explain` makes of the tape that an audit stored under control R. */
import { beforeAll, describe, expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { type CauseJson, causesOf, type ExplainJson, explainJson, graded } from "./support.js";

const DEPOT = `import datetime, hashlib, os, sqlite3, uuid
class Environment:
    def __init__(self, task):
        self.known = set()
    def call(self, tool, arguments):
        if tool == "order":
            key = str(uuid.uuid4())
        elif tool == "token":
            key = hashlib.sha256(os.urandom(16)).hexdigest()[:24]
        elif tool == "stored":
            return sqlite3.connect(":memory:").execute("select CURRENT_TIMESTAMP").fetchone()[0]
        elif arguments["id"] not in self.known:
            return "no such id"
        else:
            return {"price": 12} if tool == "price" else datetime.datetime.now().isoformat(timespec="seconds")
        self.known.add(key)
        return key
`;
const [ID, TOKEN] = ["0b9e6a54-1f0c-4c58-9d55-3a1c2e7f8b10", "5f1d0c9a77e2b4c6d8e0a1f3"];
const RUNS = [
  chat("edited", [
    ["order", ID],
    ["price", '{"price": 10}', { id: ID }],
  ]),
  chat("hashed", [
    ["token", TOKEN],
    ["time", "2024-05-15T10:03:07", { id: TOKEN }],
  ]),
  chat("in-sqlite", [["stored", "2024-05-15 10:03:07"]]),
];
const placed = (cause: CauseJson) => `${graded(cause)} @${cause.step}`;

describe.skipIf(!hasPython)("explain, after control R (needs Python)", () => {
  let underN: ExplainJson;
  let underR: ExplainJson;
  beforeAll(async () => {
    const cwd = tempFolder({ "depot.py": DEPOT, "runs.jsonl": jsonLines(RUNS) });
    const { out } = await auditJson(["runs.jsonl", "--env", "depot.py", ...sandboxFlags], { cwd });
    // The fitter works in UTC, and a local time must come back in any other zone too.
    underN = await explainJson([out, "--control", "N"], { TZ: "Asia/Tokyo" });
    underR = await explainJson([out, "--control", "R"]);
  }, 600_000);

  it("restores an id, labels it as fitted, and finds the edit behind it", () => {
    const causes = causesOf(underN, "edited");
    expect(causes.map(placed)).toEqual(["entropy restores @1", "unexplained @2"]);
    expect(causes[0]).toMatchObject({ where: "depot.py:7", fitted: expect.any(String) });
  });

  it("does not call a renamed id restored, and goes on with it renamed", () => {
    expect(causesOf(underN, "hashed").map(placed)).toEqual(["entropy sensitive @1", "clock restores @2"]);
  });

  it("recommends control R for an id that the audit saw it bring back", () => {
    expect(causesOf(underN, "hashed")[0].remedy).toMatch(/^Control R recovers/);
  });

  it("traces a time that SQLite read", () => {
    expect(causesOf(underN, "in-sqlite").map(placed)).toEqual(["clock restores @1"]);
  });

  it("explains under R only what the tape leaves", () => {
    expect(underR.cases.map(({ id, control, causes }) => [id, control, causes.map(placed)])).toEqual([
      ["runs/edited", "R", ["unexplained @2"]],
    ]);
  });
});
