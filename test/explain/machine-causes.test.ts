import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { findProgram } from "../../src/support/programs.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { causesOf, type ExplainJson, explainJson, graded } from "./support.js";

const ONCE = ["--control", "N", "--repeat", "1", ...sandboxFlags];

const DESK = `import os, random, time
BOOKINGS = {}

class Environment:
    def call(self, tool, arguments):
        return getattr(self, tool)(**arguments)
    def book(self, seat):
        BOOKINGS[seat] = "held"
        return "booked"
    def bookings(self):
        return BOOKINGS
    def city(self):
        return {"city": "Zürich", "minutes": 30, "tags": ["b", "c", "a"]}
    def ticket(self):
        return {"code": random.randint(100000, 999999)}
    def cursor(self):
        return f"opened {object()}"
    def query(self):
        start = time.perf_counter()
        return {"took_ms": (time.perf_counter() - start) * 1000}
    def save(self):
        return "saved " + os.path.abspath("out.txt")
    def files(self):
        for name in "cgaehbdf":
            open(f"{name}.txt", "w").close()
        return os.listdir()
    def shelf(self):
        for name in "pmkrnqol":
            open(f"{name}.md", "w").close()
        return os.listdir()
    def price(self):
        return "price 25"
    def fail(self):
        raise ValueError("order not found")
`;

const city = (minutes: number, tags = '"b", "c", "a"') =>
  `{"city": "Z\\u00fcrich", "minutes": ${minutes}, "tags": [${tags}]}`;
const ROWS: [name: string, calls: Parameters<typeof chat>[1], causes: string[]][] = [
  ["escapes", [["city", '{"city":"Zürich","minutes":30,"tags":["b","c","a"]}']], ["json-spelling resembles"]],
  // The seed gives this very code, so only the line breaks beside it differ.
  ["indent-beside-a-draw", [["ticket", '{\n "code": 154907\n}']], ["json-spelling resembles"]],
  ["untyped-error", [["fail", "Error: order not found"]], ["exception-text resembles"]],
  ["retyped-error", [["fail", "KeyError: order not found"]], ["unexplained"]],
  ["number-in-text", [["price", "price 25.0"]], ["number-spelling resembles"]],
  ["address", Array(2).fill(["cursor", "opened <object object at 0x7f3a9c1d2e50>"]), ["object-address resembles"]],
  ["duration", [["query", '{"took_ms": 41.73}']], ["elapsed-time resembles"]],
  ["folder", [["save", "saved /srv/run-12/out.txt"]], ["working-folder resembles"]],
  [
    "listing",
    [["files", JSON.stringify([..."abcdefgh"].map((name) => `${name}.txt`)).replaceAll(",", ", ")]],
    ["directory-order resembles"],
  ],
  // The files that another case leaves change this listing too, but only add to it.
  [
    "listing-beside-another",
    [["shelf", JSON.stringify([..."klmnopqr"].map((name) => `${name}.md`)).replaceAll(",", ", ")]],
    ["directory-order resembles"],
  ],
  [
    "lost-write",
    [
      ["book", "booked", { seat: "4A", fare: 9 }],
      ["bookings", '{"4A": "held"}'],
    ],
    ["unexplained"],
  ],
  ["decoy-other-file", [["save", "saved /srv/run-12/report.txt"]], ["unexplained"]],
  ["decoy-minutes", [["city", city(45)]], ["unexplained"]],
  ["decoy-tags", [["city", city(30, '"a", "b", "c"')]], ["unexplained"]],
  ["decoy-other-error", [["fail", "ValueError: user not found"]], ["unexplained"]],
];

describe.skipIf(!hasPython)("causes that show in a difference's shape (needs Python)", () => {
  let explained: ExplainJson;
  const cwd = tempFolder({ "desk.py": DESK, "runs.jsonl": jsonLines(ROWS.map(([name, calls]) => chat(name, calls))) });
  beforeAll(async () => {
    explained = await explainJson([(await auditJson(["runs.jsonl", "--env", "desk.py", ...ONCE], { cwd })).out]);
  }, 900_000);

  it.each(ROWS)("%s", (name, _, causes) => {
    expect(causesOf(explained, name).map(graded)).toEqual(causes);
  });

  it("lists what follows a difference that stands under it, and names an edited tool's field", () => {
    expect(causesOf(explained, "lost-write")[0].downstream).toMatchObject([{ check: "output", step: 2 }]);
    expect(causesOf(explained, "decoy-minutes")[0].detail).toContain(
      "The tool city now gives another result, in minutes,",
    );
  });

  it("recommends a looser check only where it matches, with a command that works", async () => {
    expect(causesOf(explained, "number-in-text")[0].remedy).not.toContain("output-json");
    const [, command] = causesOf(explained, "escapes")[0].remedy.split(": samerun ");
    expect((await samerun([...command.split(" "), "--list"])).stdout).toBe("runs/escapes\nruns/indent-beside-a-draw\n");
  });
});

it.skipIf(!findProgram("git"))(
  "finds the locale, and an edit among recent commits without being asked (needs git)",
  async () => {
    const shop = (price: number) =>
      `export class Environment { call(tool) { return tool === "price" ? "price ${price}" : (1234.5).toLocaleString(); } }`;
    const runs = jsonLines([chat("edited", [["price", "price 10"]]), chat("german", [["balance", "1.234,5"]])]);
    const cwd = tempFolder({ "shop.mjs": shop(10), "runs.jsonl": runs });
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd });
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "first"],
    ])
      git(...args);
    writeFileSync(join(cwd, "shop.mjs"), shop(12));
    const { out } = await auditJson(["runs.jsonl", "--env", "shop.mjs", ...ONCE], { cwd });
    const explained = await explainJson([out], { SAMERUN_CACHE: tempFolder() });
    expect(causesOf(explained, "edited")).toMatchObject([
      { cause: "environment-version", grade: "restores", where: "uncommitted changes" },
    ]);
    expect(causesOf(explained, "german")).toMatchObject([
      { cause: "locale", grade: "restores", fitted: "LC_ALL=de_DE.UTF-8" },
    ]);
  },
);

it.skipIf(!hasPython)(
  "calls a verdict or an output unknown that another value of an assumed setting brings back (needs Python)",
  async () => {
    const grader = `class Environment:
    def __init__(self, task, settings):
        self.rules = settings["rules"]
    def call(self, tool, arguments):
        return f"rules {self.rules}"
    def verdict(self):
        return {"success": self.rules == "old"}
`;
    const run = (id: string, candidates: string[]) => [
      {
        samerun: 1,
        type: "run",
        id,
        assumptions: [{ text: "guessed", setting: { key: "rules", value: "new", candidates } }],
      },
      { type: "step", step: 1, tool: "rules", arguments: {}, output: "rules old" },
      { type: "end", steps: 1, verdict: { success: true } },
    ];
    const cwd = tempFolder({
      "grader.py": grader,
      "runs.jsonl": jsonLines([...run("a/guess", ["newer", "old"]), ...run("a/real", ["newer"])]),
    });
    const audit = (...more: string[]) => auditJson(["runs.jsonl", "--env", "grader.py", ...ONCE, ...more], { cwd });
    const { cases, out } = await audit();
    expect(cases.map(({ controls: { N } }) => [N.checks.output, N.checks.verdict, N.verdict])).toEqual([
      ["unknown", "unknown", undefined],
      ["difference", "difference", { success: false }],
    ]);
    expect((await samerun(["show", out, "guess"])).stdout).toMatch(/verdict +unknown +rules was assumed/);
    expect(causesOf(await explainJson([out, "guess"]), "guess")).toMatchObject([
      { cause: "assumed-setting", fitted: "rules=old" },
    ]);
    expect((await audit("--set", "rules=new")).cases[0].controls.N.checks.verdict).toBe("difference");
  },
);
