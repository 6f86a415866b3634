// The commands around control R.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { recoverRun, replayRecovered } from "../../src/audit/recover-case.js";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { Branch } from "../../src/index.js";
import { HostProcess } from "../../src/replay/host-process.js";
import { onThisMachine } from "../../src/replay/replay-trace.js";
import { Runner } from "../../src/replay/runner.js";
import { resolveUserEnvironment } from "../../src/replay/user/resolve.js";
import { auditJson, cliPath, samerun } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";
import { freePort, Running } from "../helpers/processes.js";
import { hasRedis, startRedis } from "../helpers/redis.js";
import { oddServer } from "../mcp/helpers.js";
import { auditRuns, type Call, chatLog, outputsUnder, printedBy, pythonTools } from "./support.js";

const [ID, LINK] = ["e4d2870c-fae2-4bfa-aafc-7a08c89b1d95", "041f56e8301f92b4a30d"];
const TOOLS = {
  rent: 'self.keep(str(uuid.uuid4()), "bicycle")',
  share: 'self.keep(hashlib.md5(os.urandom(8)).hexdigest()[:20], "photo")',
  what: 'self.kept[a["id"]]',
  hello: '"hello"',
};
const RUNS: Record<string, Call[]> = {
  drawn: [
    ["rent", {}, ID],
    ["share", {}, LINK],
    ["what", { id: ID }, "bicycle"],
  ],
  steady: [["hello", {}, "hello"]],
  edited: [["hello", {}, "goodbye"]],
};

describe("an audit that names no control", async () => {
  const audit = await auditRuns(pythonTools(TOOLS), RUNS);
  const [log, tools] = [join(audit.folder, "runs.jsonl"), join(audit.folder, "tools.py")];
  const auditOf = async (changed: object) =>
    (
      await auditJson([
        log,
        "--env",
        join(tempFolder({ "tools.py": pythonTools({ ...TOOLS, ...changed }) }), "tools.py"),
      ])
    ).out;

  it("goes on to R for the runs that differ and drew something, and leaves N and C alone", async () => {
    expect(outputsUnder(audit)).toEqual({ drawn: "match", steady: "match", edited: "difference" });
    expect(audit.cases.map(({ controls }) => controls.R.recovered)).toEqual([
      { values: 2, renamed: 1 },
      ...Array(2).fill({ values: 0, renamed: 0 }),
    ]);
    const plain = await auditJson([log, "--env", tools, "--control", "N,C"]);
    expect(audit.cases.map(({ controls: { N, C } }) => ({ N, C }))).toEqual(
      plain.cases.map(({ controls }) => controls),
    );
  });

  it("says what it recovered wherever it shows R", async () => {
    const [admitted, shown] = [
      await samerun(["admit", audit.out, "--contract", "output", "--control", "R"]),
      await samerun(["show", audit.out, "drawn"]),
    ];
    expect(admitted.stdout).toContain("2 of 3 runs admitted");
    for (const text of [admitted.stdout, shown.stdout, readFileSync(join(audit.out, "AUDIT.md"), "utf8")]) {
      expect(text).toContain("2 values recovered, 1 id renamed");
    }
  });

  it("branches from a recovered run, with the archive's ids", async () => {
    const branch = await Branch.open(audit.out, "drawn", { at: 2 });
    try {
      expect([branch.control, branch.fidelity.outcome]).toEqual(["R", "match"]);
      expect([await branch.call("what", { id: ID }), await branch.call("what", { id: LINK })]).toEqual([
        "bicycle",
        "photo",
      ]);
      expect(await branch.call("rent")).not.toBe(ID);
    } finally {
      await branch.close();
    }
  });

  it("probes a recovered run, and opens a shell on it", async () => {
    const continuation = [{ tool: "what", arguments: { id: LINK } }];
    const probe = {
      version: 1,
      name: "again",
      description: "A lookup.",
      qualify: { contract: "output", equalRows: false },
      sides: [{ control: "R" }, { control: "R", repetitionOffset: 1 }],
      continuation,
    };
    const file = join(tempFolder({ "probe.json": JSON.stringify(probe) }), "probe.json");
    const probed = await samerun(["probe", file, audit.out, "--case", "drawn", "--json"]);
    expect([probed.code, probed.stdout], probed.stderr).toEqual([0, expect.stringContaining("photo")]);
    const shell = await samerun(["shell", audit.out, "drawn"], { input: `what {"id": "${ID}"}\n` });
    expect(shell.stdout + shell.stderr).toMatch(/under R.*bicycle/s);
  });

  it.skipIf(!hasRedis)("gives the same through a queue", async () => {
    const port = await freePort();
    const [redis, queue] = [await startRedis(port), ["--queue", `redis://127.0.0.1:${port}`]];
    const worker = new Running(process.execPath, [cliPath, "worker", ...queue, "--env", tools]);
    try {
      const queued = await auditJson([log, "--env", tools, ...queue, "--case", "drawn", "--control", "R"]);
      expect(queued.cases[0].controls.R).toEqual(audit.cases[0].controls.R);
    } finally {
      await worker.kill("SIGTERM");
      await redis.kill();
    }
  });

  it("lets compare pass when R comes or goes, and fail when a recovered match is lost", async () => {
    const [asLogged, constant] = [
      await auditOf({ rent: `self.keep("${ID}", "bicycle")`, share: `"${LINK}"` }),
      await auditOf({ rent: '"r1"', share: '"s1"' }),
    ];
    expect((await samerun(["compare", audit.out, asLogged])).code).toBe(0);
    expect((await samerun(["compare", audit.out, constant, "--control", "R"])).code).toBe(1);
    expect((await samerun(["admit", asLogged, "--contract", "output", "--control", "R", "--case", "drawn"])).code).toBe(
      0,
    );
  });

  it("keeps R through shards, --resume and an export", async () => {
    const shards = [
      await auditJson([log, "--env", tools, "--shard", "1/2"]),
      await auditJson([log, "--env", tools, "--shard", "2/2"]),
    ];
    const [merged, exported] = [join(tempFolder(), "merged"), join(tempFolder(), "exported")];
    await samerun(["merge", ...shards.map(({ out }) => out), "--out", merged]);
    const resumed = await samerun(["audit", "--resume", "--out", merged, "--json"]);
    expect(outputsUnder(JSON.parse(resumed.stdout))).toEqual(outputsUnder(audit));
    await samerun(["admit", merged, "--contract", "output", "--control", "R", "--export", exported]);
    expect(outputsUnder(await auditJson([exported, "--env", tools, "--control", "R"]))).toEqual({
      drawn: "match",
      steady: "match",
    });
  });

  it("still takes a user's own control that is named R", async () => {
    const file = join(tempFolder(), "mine.json");
    writeFileSync(file, JSON.stringify({ version: 1, name: "R", extends: "H" }));
    const own = await auditJson([log, "--env", tools, "--control", file]);
    expect([outputsUnder(own).drawn, own.cases[0].controls.R.recovered]).toEqual(["difference", undefined]);
  });
});

it("compares under R with the control that the audit took for it", async () => {
  const source = pythonTools({ roll: "str(random.randrange(10**9))" });
  const [[, , rolled]] = printedBy(source.replace("class Env", "random.seed(7)\nclass Env"), ["roll"]);
  const reseeded = { twice: Array<Call>(2).fill(["roll", {}, rolled]) };
  const [unsearched, underR] = await Promise.all([
    auditRuns(source, reseeded, "--set", "seed=7"),
    auditRuns(source, reseeded, "--set", "seed=7", "--control", "N,C,R"),
  ]);
  expect([outputsUnder(unsearched, "N"), outputsUnder(underR)]).toEqual([{ twice: "difference" }, { twice: "match" }]);
  expect(unsearched.cases[0].controls.R).toBeUndefined();
  const baseline = join(tempFolder(), "baseline.json");
  writeFileSync(baseline, (await samerun(["report", unsearched.out, "--format", "baseline"])).stdout);
  expect((await samerun(["compare", underR.out, baseline])).code).toBe(0);
  writeFileSync(baseline, readFileSync(baseline, "utf8").replace(',"standInForR":"C"', ""));
  expect((await samerun(["compare", underR.out, baseline])).code).toBe(1);
});

it("sends no archived output to the environment", async () => {
  const source = pythonTools({
    ...TOOLS,
    note: "f\"{random.choice(['ash', 'birch'])} {date.today()} words of the archive alone\"",
  });
  const outputs = [LINK, "birch 2026-03-09 words of the archive alone", "a sentence that no tool prints"];
  const audit = StoredAudit.open(
    (
      await auditRuns(
        source,
        {
          run: [
            ["share", {}, outputs[0]],
            ["note", {}, outputs[1]],
            ["hello", {}, outputs[2]],
          ],
        },
        "--control",
        "N",
      )
    ).out,
  );
  const [trace] = [...audit.traces()];
  const spec = await resolveUserEnvironment(audit.plan.environment);
  audit.close();

  const sent: string[] = [];
  const { send } = HostProcess.prototype;
  HostProcess.prototype.send = function (message, ...rest) {
    sent.push(JSON.stringify(message));
    return send.call(this, message, ...rest);
  };
  const runner = onThisMachine(new Runner({ jobs: 1, sandbox: hasSandbox }));
  try {
    const fit = await recoverRun(runner, { spec, trace });
    const { steps } = await replayRecovered(runner, { spec, trace, repetition: 1 }, fit);
    expect(steps.map((step) => step?.output)).toEqual([outputs[0], outputs[1], "hello"]);
    const values = Object.values(fit.conditions.tape?.phases ?? {}).flatMap((phase) => Object.values(phase).flat());
    for (const value of values) expect(value).toMatch(/^[\da-f.]+$/);
  } finally {
    HostProcess.prototype.send = send;
    await runner.close();
  }
  expect(sent.join()).toContain('"tape"');
  expect(sent.join()).not.toMatch(new RegExp(`${LINK}|birch|2026-03-09|archive alone|no tool prints`));
});

it("fits what an MCP server draws", async () => {
  const log = chatLog({
    run: [
      ["uuid", {}, ID],
      ["draw", {}, "0.25"],
    ],
  });
  const mcp = `python3 ${join(oddServer, "../odd_server.py")}`;
  expect(
    outputsUnder(
      await auditJson([join(tempFolder({ "runs.jsonl": log }), "runs.jsonl"), "--mcp", mcp, "--control", "R"]),
    ),
  ).toEqual({ run: "match" });
});

it("does not blame the release when ids are the reason", async () => {
  const runs = Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((run): [string, Call[]] => [
      `run-${run}`,
      [
        ["rent", {}, ID],
        ["hello", {}, "hi"],
      ],
    ]),
  );
  const warningFor = async (rent: string) => {
    const cwd = tempFolder({ "tools.py": pythonTools({ ...TOOLS, rent }), "runs.jsonl": chatLog(runs) });
    return (await samerun(["audit", "runs.jsonl", "--env", "tools.py", "--control", "N", "--repeat", "1"], { cwd }))
      .stderr;
  };
  expect(await warningFor(TOOLS.rent)).not.toContain("probably wrong");
  expect(await warningFor('"r1"')).toContain("probably wrong");
});
