// The gate in whole projects: other kinds of environment, other machines, and a command that is killed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync } from "node:fs";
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
  const project = new Project(
    SHOP.replace('"archived"', '" ".join("a" * (time.perf_counter_ns() % 9973))'),
    RUNS.slice(0, 1),
  );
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
