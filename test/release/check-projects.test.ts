// The gate in whole projects: other kinds of environment, other machines, and a command that is killed.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { chat, Project, RUNS, SHOP } from "../check/shop.js";
import { cliPath, samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { files } from "../ordinary/corpus.js";

const FAKETIME = "/usr/lib/x86_64-linux-gnu/faketime/libfaketime.so.1";
const ZONES = ["Pacific/Kiritimati", "America/St_Johns", "Asia/Kathmandu", "Pacific/Pago_Pago"];

it.skipIf(!existsSync(FAKETIME))(
  "passes unchanged code 20 times, on other dates, in other zones and folders (needs libfaketime)",
  async () => {
    const { path, log } = files.find(({ name }) => name === "hotel.py");
    const source = readFileSync(path, "utf8").replace('{"cancelled": id}', '{"cancelled": id, "by": __file__}');
    const runs = readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const project = await new Project(source, runs).withBaseline();
    for (let time = 1; time <= 20; time++) {
      const folder = tempFolder();
      cpSync(project.folder, folder, { recursive: true });
      const env = { TZ: ZONES[time % 4], LD_PRELOAD: FAKETIME, FAKETIME: `+${37 * time}d`, DONT_FAKE_MONOTONIC: "1" };
      const flags = ["--pass-env", Object.keys(env).join(), ...(time % 2 ? ["--no-sandbox"] : [])];
      const paths = [
        join(folder, "runs"),
        "--env",
        join(folder, "shop.py"),
        "--baseline",
        join(folder, "samerun-baseline.json"),
      ];
      expect(await samerun(["check", ...paths, ...flags], { env })).toMatchObject({ code: 0 });
    }
  },
);

it("writes the same baseline from scratch each time, and skips it among the logs", async () => {
  const [one, other] = [await new Project().withBaseline(), await new Project().withBaseline()];
  expect(one.read()).toBe(other.read());
  expect(
    await samerun(["check", ".", "--env", "shop.py", "--json"], { cwd: one.folder }).then(({ stdout }) =>
      JSON.parse(stdout),
    ),
  ).toMatchObject({ unreadable: [] });
});

it("leaves the old baseline or the new one whole, whenever --update is killed", async () => {
  const project = await new Project().withBaseline();
  const old = project.read();
  const began = performance.now();
  const updated = (await project.edit('"fee": 5', '"fee": 6').withBaseline()).read();
  const duration = performance.now() - began;
  for (let tenth = 1; tenth <= 10; tenth++) {
    project.write("samerun-baseline.json", old);
    const child = spawn(process.execPath, [cliPath, "check", "runs", "--env", "shop.py", "--update"], {
      cwd: project.folder,
      stdio: "ignore",
    });
    const closed = once(child, "close");
    await setTimeout((duration * tenth) / 10);
    child.kill("SIGKILL");
    await closed;
    expect([old, updated]).toContain(project.read());
  }
});

it("fails a DELETE without its WHERE in a declared database, and names the table once", async () => {
  const source = SHOP.replace(
    "    def unused",
    '    def databases(self):\n        return {"shop": "shop.db"}\n\n    def unused',
  );
  const project = await new Project(source).withBaseline();
  const { code, stdout } = await project
    .edit('orders WHERE id = ?", (order,))\n        return "arch', 'orders")\n        return "arch')
    .check();
  expect(stdout.match(/^ {2}- .*/gm)).toEqual([expect.stringMatching(/archive: in shop\Worders, now removes/)]);
  expect(code).toBe(1);
});

it("exits 2 if the new code does not load, and 3 if a step varies by more than words", async () => {
  const broken = (await new Project().withBaseline()).edit("class Environment:", "class Environment");
  expect(await broken.check()).toMatchObject({ code: 2, stderr: expect.stringContaining("SyntaxError") });
  // The text only grows. One that is shorter than all of the old code's would count as a change.
  const words = `(time.perf_counter_ns() - ${process.hrtime.bigint()}) // 4_000_000`;
  const project = new Project(SHOP.replace('"archived"', `" ".join("a" * (${words}))`), RUNS.slice(0, 1));
  expect(await project.check("--update")).toMatchObject({ code: 3 });
  expect(await project.check()).toMatchObject({ code: 3, stdout: expect.stringContaining("more than single words") });
});

it("takes --tools from the revision too, with the modules that they import", async () => {
  const project = new Project("from rates import FEE\n\ndef ship(order):\n    return {'fee': FEE}\n", [
    chat("run", [["ship", { order: 1 }]]),
  ]);
  project.write("rates.py", "FEE = 5\n").committed().write("rates.py", "FEE = 50\n");
  const options = { cwd: project.folder, env: { SAMERUN_CACHE: tempFolder(), PYTHONPATH: project.folder } };
  const { code, stdout } = await samerun(["check", "runs", "--tools", "shop.py", "--against", "main"], options);
  expect(stdout).toContain("ship: fee is 50, was 5");
  expect(code).toBe(1);
});

it("refuses --against if the old side would import the working tree", async () => {
  const project = new Project();
  project.edit("import random", `import sys; sys.path.insert(0, "${project.folder}")\nimport rates, random`);
  project.write("rates.py", "FEE = 5\n").committed();
  expect(await project.check("--against", "main")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("from the working tree"),
  });
});

it("lets the revision read the data that git ignores", async () => {
  const project = new Project(SHOP.replace('"fee": 5', '"fee": open(__file__.replace("shop.py", "fee.txt")).read()'));
  project.write(".gitignore", "fee.txt").write("fee.txt", "5").committed();
  expect(await project.check("--against", "main")).toMatchObject({ code: 0 });
});

it("checks the sample runs, which have requests, state and a verdict", async () => {
  const cwd = tempFolder();
  const command = ["check", join(projectRoot, "traces"), "--sample", "6"];
  expect(await samerun([...command, "--update"], { cwd })).toMatchObject({ code: 0 });
  expect(await samerun(command, { cwd })).toMatchObject({ code: 0 });
  const baseline = JSON.parse(readFileSync(join(cwd, "samerun-baseline.json"), "utf8"));
  baseline.runs[0].steps.find((step) => step["request 1"])["request 1"] = "{}";
  baseline.runs[1].end.verdict = "{}";
  const path = join(tempFolder({ "edited.json": JSON.stringify(baseline) }), "edited.json");
  const { cases } = JSON.parse((await samerun([...command, "--baseline", path, "--json"])).stdout);
  expect(cases.map(({ changes }) => changes?.[0].kind).slice(0, 3)).toEqual(["request", "verdict", undefined]);
});

it("names the changed TypeScript lines that no log ran", async () => {
  const source = `interface Order {
  order: number;
}

export class Environment {
  call(tool: string, { order }: Order) {
    if (order > 100) {
      return "too large";
    }
    return 2 * order;
  }
}`;
  const project = new Project(source, RUNS.slice(0, 1), "shop.ts").committed();
  const { stdout } = await project.edit("too large", "no").edit("2 *", "3 *").check("--against", "HEAD", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ outcome: "changed", unrun: [{ file: "shop.ts", lines: [8] }] });
});

it("needs no file with --against, and leaves the working tree alone", async () => {
  const project = new Project(SHOP, RUNS.slice(0, 1)).committed().edit('"fee": 5', '"fee": 50');
  const { code, stdout } = await project.check("--against", "main");
  expect(stdout).toContain("ship: fee is 50, was 5 (1 run)");
  expect(code).toBe(1);
  expect(project.git("status", "--porcelain", "--ignored")).toBe(" M shop.py\n");
  expect(await project.check("--against", "nowhere")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no such commit"),
  });
});

it("follows an id that nothing pins into later calls, and fails a step that gives the wrong one", async () => {
  const source = `class Environment:
    def __init__(self, task):
        self.ids = []

    def call(self, tool, arguments):
        if tool == "open":
            self.ids.append(open("/dev/urandom", "rb").read(8).hex())
            return {"id": self.ids[-1]}
        return {"closed": self.ids.pop(self.ids.index(arguments["id"]))}
`;
  const [first, second] = ["9f2c41d07be3a568", "c07e5b1a94d2f386"];
  const calls = [
    ["open", {}, `{"id": "${first}"}`],
    ["open", {}, `{"id": "${second}"}`],
    ["close", { id: first }, `{"closed": "${first}"}`],
  ];
  const project = await new Project(source, [chat("run", calls)]).withBaseline();
  expect(await project.check()).toMatchObject({ code: 0 });
  const { code, stdout } = await project.edit('self.ids.index(arguments["id"])', "").check();
  expect(stdout).toContain(`close: closed is "${second}", was "${first}"`);
  expect(code).toBe(1);
});

it("keeps a run's times when a change is accepted, so that the baseline shows the date move", async () => {
  const shipped = '{"label": "3f2b8c1e-7a4d-4e9b-b1c6-5d0e9f8a7b21", "fee": 5, "due": "2026-03-23"}';
  const project = await new Project(SHOP, [chat("run", [["ship", { order: 1 }, shipped]])]).withBaseline();
  expect(project.read()).toContain("2026-03-23");
  await project
    .edit("days=21", "days=14")
    .edit("uuid4()", "UUID(int=random.getrandbits(128), version=4)")
    .withBaseline();
  expect(project.read()).toContain(JSON.stringify(shipped.replace("03-23", "03-16")));
});

it("gives the manual's Vitest test a case for each run", async () => {
  const [, code] = /```ts\n(.*?)```/s.exec(readFileSync(join(projectRoot, "docs/guides/ci.md"), "utf8"));
  const project = (await new Project().withBaseline()).edit('"fee": 5', '"fee": 5 * order').write("gate.test.ts", code);
  mkdirSync(join(project.folder, "node_modules"));
  symlinkSync(projectRoot, join(project.folder, "node_modules/samerun"));
  symlinkSync(join(projectRoot, "node_modules/vitest"), join(project.folder, "node_modules/vitest"));
  const vitest = [join(projectRoot, "node_modules/vitest/vitest.mjs"), "run", "--reporter=json"];
  const { stdout } = spawnSync(process.execPath, vitest, { cwd: project.folder, encoding: "utf8" });
  const results = JSON.parse(stdout).testResults[0].assertionResults;
  expect(results.map(({ status }) => status)).toEqual(["passed", "failed", "passed"]);
  expect(results[1].failureMessages[0]).toContain("ship: fee is 10, was 5");
});
