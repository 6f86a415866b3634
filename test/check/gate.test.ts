import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { jsonLines } from "../helpers/files.js";
import { edits, files } from "../ordinary/corpus.js";
import { chat, Project, RUNS, SHOP } from "./shop.js";
import { misjudged } from "./sweep.js";

let baseline: string;
const shop = () => new Project().write("samerun-baseline.json", baseline);

beforeAll(async () => {
  baseline = (await new Project().withBaseline()).read();
});

describe("on logs that never matched", () => {
  it("fails a larger fee beside a UUID, and says what changed first", async () => {
    const project = shop().edit('"fee": 5', '"fee": 50');
    const { code, stdout } = await project.check("--junit", "out/junit.xml", "--markdown", "summary.md");
    expect(stdout.split("\n")[1]).toBe("  - ship: fee is 50, was 5 (2 runs)");
    expect(stdout).toContain("samerun check runs --jobs 1 --env shop.py --case log/run-1");
    expect(code).toBe(1);
    expect(project.read("summary.md")).toContain("- ship: `fee` is 50, was 5 (2 runs)");
    expect(project.read("out/junit.xml")).toContain('tests="2" failures="2" errors="0"');
  });

  it("fails a larger refund after a new field was accepted, and accepts only the runs named", async () => {
    const project = await shop().edit('"refunded":', '"currency": "EUR", "refunded":').withBaseline();
    project.edit('"refunded": self', '"refunded": 100 * self');
    expect((await project.check("--update", "--case", "run-1")).stdout).toContain("refund: refunded is 1000, was 10");
    const { code, stdout } = await project.check("--json");
    expect(JSON.parse(stdout)).toMatchObject({
      version: 1,
      cases: [
        { id: "log/run-1", outcome: "same" },
        { id: "log/run-2", outcome: "changed", step: 2, tool: "refund" },
      ],
    });
    expect(code).toBe(1);
  });

  it("fails a DELETE without its WHERE, in a database that nobody declared, and a lone date that moved", async () => {
    const { code, stdout } = await shop()
      .edit('DELETE FROM orders WHERE id = ?", (order,)', 'DELETE FROM orders"')
      .edit("days=21", "days=14")
      .check();
    expect(stdout).toContain('archive: in shop.db:orders, now removes {"id":2,"total":25}');
    expect(stdout).toMatch(/ship: due is "[\d-]+", was "[\d-]+" \(2 runs/);
    expect(code).toBe(1);
  });

  it("passes extra draws and clock reads that nothing shows, and leaves the baseline as it is", async () => {
    const project = shop().edit("label = str", "uuid.uuid4(), time.time(), random.random()\n        label = str");
    expect(await project.check("--update")).toMatchObject({ code: 0, stdout: expect.stringContaining("2 the same") });
    expect(project.read()).toBe(baseline);
  });

  it("fails a steady word that is now drawn, however rarely it differs", async () => {
    const { code, stdout } = await shop()
      .edit('"fee": 5', '"fee": 5 if random.random() < 0.9999 else 6')
      .check("--case", "run-1");
    expect(stdout).toContain("fee is 6, was 5, for other values of the new random.random at shop.py:15");
    expect(code).toBe(1);
  });
});

it("leaves out and lists a word that varies, and still compares the rest of its step and its files", async () => {
  const timed = `open("audit.log", "a").write(f"archived {order} at {time.perf_counter_ns()}\\n")
        return f"archived in {time.perf_counter()} s"`;
  const project = await new Project(SHOP.replace('return "archived"', timed), RUNS.slice(0, 1)).withBaseline();
  expect(await project.check()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("archived in ‹any number› s"),
  });
  const { code, stdout } = await project.edit("} s", "} ms").edit("archived {order}", "deleted {order}").check();
  expect(stdout).toContain("archive: prints ms, was s");
  expect(stdout).toContain("archive: in (files), text is");
  expect(code).toBe(1);
});

describe("a gate that did not compare everything", () => {
  it("exits 3 for a run that is new or gone, and counts one without calls", async () => {
    const runs = [RUNS[0], chat("run-3", [["refund", { order: 1 }]]), chat("talk", [])];
    const { code, stdout } = await shop().write("runs/log.jsonl", jsonLines(runs)).check("--json");
    expect(JSON.parse(stdout)).toMatchObject({
      cases: [{ outcome: "same" }, { id: "log/run-3", outcome: "new" }, { id: "log/run-2", outcome: "unknown" }],
      gone: ["log/run-2"],
      skipped: 1,
    });
    expect(code).toBe(3);
  });

  it("exits 3 if a step does not finish, and --update then keeps the whole record", async () => {
    const project = shop().edit('return "archived"', "import os; os._exit(1)");
    expect(await project.check("--case", "run-1")).toMatchObject({ code: 3 });
    expect(await project.check("--case", "run-1", "--update")).toMatchObject({ code: 3 });
    expect(project.read()).toBe(baseline);
  });

  it("exits 2, and writes nothing, for logs without calls", async () => {
    const project = new Project(SHOP, [chat("talk", [])]);
    expect(await project.check("--update")).toMatchObject({ code: 2, stderr: expect.stringContaining("no tool call") });
    expect(existsSync(join(project.folder, "samerun-baseline.json"))).toBe(false);
  });
});

it("keeps a log's secrets out of the baseline, and still sees one change", async () => {
  const login = `def login(self, password):
        import secrets
        return {"welcome": password, "token": "tk1" + secrets.token_hex(12)}

    def unused`;
  const token = "tk1a3f09c5e7b1d2468ace13579";
  const output = `{"welcome": "hunter-22", "token": "${token}"}`;
  const runs = [chat("run", [["login", { password: "hunter-22" }, output]])];
  const project = await new Project(SHOP.replace("def unused", login), runs).withBaseline();
  expect(project.read()).not.toMatch(/hunter|a3f09c5e|tk1/);
  const { code, stdout } = await project.edit('"tk1"', '"tk2"').check();
  expect(stdout).toContain("login: token is");
  expect(stdout).not.toMatch(/hunter|a3f09c5e/);
  expect(code).toBe(1);
});

describe("--against", () => {
  it("passes a change that no log ran, and names its lines", async () => {
    const project = new Project(SHOP, RUNS.slice(0, 1)).write("other.py", "A = 1").committed();
    project.write("other.py", "A = 2").edit("never called", "changed").edit("days=21", "weeks=3");
    const { code, stdout } = await project.check("--against", "main");
    expect(stdout).toContain("not checked\n  - shop.py: 25\n  - other.py: no run imports it\n");
    expect(code).toBe(0);
    expect(project.git("status", "--porcelain", "--ignored")).toBe(" M other.py\n M shop.py\n");
  });
});

it("judges a sample of the edits to ordinary tools, whose later calls name the ids that earlier ones made", async () => {
  const file = files.find(({ name }) => name === "library_loans.py");
  const sample = edits.filter(
    (edit) => edit.file === file.name && /^(lone-date|wrong-row|extra-clock-read)-1/.test(edit.name),
  );
  expect(sample).toHaveLength(3);
  expect(await misjudged(file, sample)).toEqual([]);
});
