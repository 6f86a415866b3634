import { join } from "node:path";
import seedrandom from "seedrandom";
import { describe, expect, it } from "vitest";
import { auditSideBySide, fillDisk, interrupt, LedgerAudit } from "../faults/command.js";
import { expectPinned, MACHINES } from "../faults/invariance.js";
import { matchingCases, plantChanges } from "../faults/planted.js";
import { QUEUE_FAULTS, strikeQueue } from "../faults/queue.js";
import { everyFault, type Setup, sweep } from "../faults/sweep.js";
import { auditJson, cliPath, samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { Running } from "../helpers/processes.js";
import { hasRedis } from "../helpers/redis.js";

const SWEEPS: (Setup & { seed: string })[] = [
  { host: "Python", sandbox: true, fresh: false, seed: "1" },
  { host: "Python", sandbox: true, fresh: false, seed: "2" },
  { host: "Python", sandbox: false, fresh: false, seed: "3" },
  { host: "Python", sandbox: false, fresh: false, seed: "4" },
  { host: "Python", sandbox: true, fresh: true, seed: "5" },
  { host: "Python", sandbox: false, fresh: true, seed: "6" },
  { host: "JavaScript", sandbox: true, fresh: false, seed: "7" },
  { host: "JavaScript", sandbox: false, fresh: true, seed: "8" },
  { host: "MCP", sandbox: true, fresh: false, seed: "9" },
  { host: "MCP", sandbox: false, fresh: true, seed: "10" },
];

describe("every fault at every message of the protocol", () => {
  it.each(SWEEPS)("$host, sandbox $sandbox, fresh $fresh, seed $seed", async ({ seed, ...setup }) => {
    const faults = everyFault(setup, seed);
    const unknown = await sweep(setup, faults, seed);
    console.log(`${faults.length} faults made ${unknown} checks unknown`);
    expect(unknown).toBeGreaterThan(faults.length);
  });
});

describe("faults from outside", () => {
  it("a signal at a random moment", async () => {
    const random = seedrandom("signals");
    const started = performance.now();
    await new LedgerAudit(12).run();
    const wholeMs = performance.now() - started;
    const tally: Record<string, number> = {};
    for (let round = 0; round < 20; round++) {
      const audit = new LedgerAudit(12, round % 2 ? ["--no-sandbox"] : []);
      const signal = round % 5 ? "SIGKILL" : "SIGINT";
      const [text, share] = round % 3 ? ["Replaying", 0.6] : ["", 1];
      const struck = await interrupt(audit, signal, text, random() * share * wholeMs);
      const result = `${struck ? signal : "too late"}, ${await audit.expectRecovery()}`;
      tally[result] = (tally[result] ?? 0) + 1;
    }
    console.log(tally);
    expect(tally["SIGKILL, resumed"]).toBeGreaterThan(0);
  });

  it.each([4, 16, 40, 56, 96, 128])("a disk of %i KiB", async (kib) => {
    expect(await fillDisk(kib, 12)).toBe(true);
  });

  it("four audits into one folder at once", () => auditSideBySide(4, 12));
});

describe.skipIf(!hasRedis)("a fault in a queue, at a seeded moment (needs Redis or Valkey)", () => {
  it.each(Object.keys(QUEUE_FAULTS))("%s", (name) => strikeQueue(name, "1"));
});

it("sees each of 20,000 planted changes in exactly the checks of its channel", async () => {
  const cases = await matchingCases();
  const planted = plantChanges(cases, 20_000, "long");
  console.log(`in ${cases.length} cases:`, planted);
  expect(Math.min(...Object.values(planted))).toBeGreaterThan(500);
});

describe("the shipped traces give the same result, case by case", () => {
  const args = [join(projectRoot, "traces"), "--control", "N,H", "--sample", "24"];
  let unbroken: Promise<object> | undefined;
  const resultOf = ({ cases, ladder }) => ({ cases, ladder });
  const expectSame = async (result) => {
    unbroken ??= auditJson([...args, "--jobs", "1"]).then(resultOf);
    expect(resultOf(result)).toEqual(await unbroken);
  };

  it("with five jobs", async () => expectSame(await auditJson([...args, "--jobs", "5"])));

  it("when interrupted, killed and resumed", async () => {
    const cwd = tempFolder();
    for (const [signal, flags] of [
      ["SIGINT", []],
      ["SIGKILL", ["--resume"]],
    ] as const) {
      const running = new Running(process.execPath, [cliPath, "audit", ...args, ...flags], { cwd });
      await running.printed("Replaying");
      await new Promise((done) => setTimeout(done, 500));
      expect(await running.kill(signal)).not.toBe(0);
    }
    await expectSame(JSON.parse((await samerun(["audit", ...args, "--resume", "--json"], { cwd })).stdout));
  });

  it.each(MACHINES)("in $LANG and $TZ", async (machine) => {
    await expectSame(await auditJson(args, { env: machine }));
    await expectPinned("calendar.mjs", machine);
    await expectPinned("calendar_tools.py", machine);
  });
});
