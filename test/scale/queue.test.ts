import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { withoutPassword } from "../../src/support/text.js";
import { bad, good, SHOP_FLAGS, shopWith, ungraded } from "../audit/shop.js";
import { auditJson, cliPath, rung } from "../helpers/cli.js";
import { jsonLines, projectRoot, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { freePort, Running } from "../helpers/processes.js";
import { hasRedis, startRedis } from "../helpers/redis.js";
import { chat } from "../helpers/runs.js";
import { oddServer, QUICK } from "../mcp/helpers.js";

const PASSWORD = "made-up-password";

it.each([
  ["redis://:secret@host:1/2", "redis://host:1/2"],
  ["--queue=rediss://user:se@cr:et@host", "--queue=rediss://user@host"],
  ["redis://host?password=secret", "redis://host"],
  ["runs@2", "runs@2"],
])("%s is shown as %s", (word, shown) => expect(withoutPassword(word)).toBe(shown));

describe.skipIf(!hasRedis)("a queue (needs Redis or Valkey)", () => {
  const started: Running[] = [];
  let port: number;
  let address: string;
  let redis: Running;

  function start(program: string, args: string[], cwd: string): Running {
    started.push(new Running(program, args, { cwd }));
    return started.at(-1) as Running;
  }

  async function startServer(): Promise<void> {
    redis = await startRedis(port, "--requirepass", PASSWORD);
    started.push(redis);
  }

  /** In a folder of its own, without the archive. */
  const worker = (flags = ["--env", "shop.mjs"], cwd = shopWith({})) =>
    start(process.execPath, [cliPath, "worker", "--queue", address, "--jobs", "1", ...sandboxFlags, ...flags], cwd);
  const audit = (cwd: string, ...flags: string[]) =>
    start(process.execPath, [cliPath, "audit", "a.jsonl", ...SHOP_FLAGS, "--json", "--queue", address, ...flags], cwd);

  /** Waits until workers hold this many attempts. */
  async function underWay(count: number): Promise<void> {
    const client = new Redis(address);
    const held = async () => {
      const [list] = await client.keys("samerun:*:active");
      expect(list && (await client.llen(list))).toBeGreaterThanOrEqual(count);
    };
    await vi.waitFor(held, { timeout: 120_000 }).finally(() => client.disconnect());
  }

  const slowRuns = Array.from({ length: 8 }, (_, index) => chat(`slow${index}`, [["wait", "ok", { seconds: 0.5 }]]));
  const runs = [...slowRuns, good("good"), bad("bad"), ungraded("ungraded")];

  beforeEach(async () => {
    port = await freePort();
    address = `redis://:${PASSWORD}@127.0.0.1:${port}`;
    await startServer();
  });

  afterEach(async () => {
    for (const each of started.splice(0)) {
      await each.kill();
      expect(each.output).not.toContain(PASSWORD);
    }
  });

  it("runs a plug-in's environment only on a worker that was given the plug-in", async () => {
    const plugin = join(projectRoot, "examples/plugin");
    const lacking = worker(["--allow", "world"]);
    const flags = ["--plugin", plugin, "--control", "N", "--repeat", "1", ...sandboxFlags];
    const audited = auditJson([join(plugin, "runs"), ...flags, "--queue", address]);
    await lacking.printed("it has no plug-in with the environment carpark");
    worker(["--plugin", plugin, "--allow", "carpark"]);
    expect(rung(await audited, "observable")).toEqual([2, 1, 0]);
  });

  it("gives the local ladder with two workers, one killed midway, and stores each attempt once", async () => {
    const cwd = shopWith({ "a.jsonl": runs });
    const [doomed, other] = [worker(), worker()];
    await Promise.all([doomed.printed("Waiting"), other.printed("Waiting")]);
    const queued = audit(cwd, "--repeat", "2");
    await underWay(3);
    await doomed.kill();
    const local = await auditJson(["a.jsonl", ...SHOP_FLAGS, "--repeat", "2"], { cwd });
    expect(await queued.exitCode).toBe(0);
    expect(JSON.parse(queued.stdout)).toMatchObject({ ladder: local.ladder, cases: local.cases });

    const stored = StoredAudit.open(join(cwd, "audit"));
    expect(stored.attemptCount()).toBe(2 * runs.length);
    stored.close();
    for (const name of readdirSync(join(cwd, "audit"))) {
      expect(readFileSync(join(cwd, "audit", name), "latin1")).not.toContain(PASSWORD);
    }
    expect(await other.kill("SIGINT")).toBe(0);
  });

  it("stops with a clear message when the server restarts, and can be resumed", async () => {
    const cwd = shopWith({ "a.jsonl": runs });
    worker();
    const first = audit(cwd);
    await underWay(1);
    await redis.kill();
    expect(await first.exitCode).toBe(2);
    expect(first.output).toMatch(/cannot use the queue at redis:\/\/127.0.0.1.*--resume/s);
    await startServer();
    const second = audit(cwd, "--resume");
    expect(await second.exitCode).toBe(0);
    expect(rung(JSON.parse(second.stdout), "output")).toEqual([10, 1, 0]);
  });

  it("is refused by workers that may not run the environment, or have another one", async () => {
    const changed = shopWith({});
    appendFileSync(join(changed, "shop.mjs"), "\n");
    const workers = [worker(["--allow", "world"]), worker(undefined, changed)];
    await Promise.all(workers.map((each) => each.printed("Waiting")));
    const refused = audit(shopWith({ "a.jsonl": runs }), "--worker-wait", "10");
    expect(await refused.exitCode).toBe(2);
    for (const part of [/no worker .* serves shop.mjs/, /does not allow --env/, /runtime hash/, /--resume/]) {
      expect(refused.output).toMatch(part);
    }
  });

  it("gives an MCP server its folder at each recorded path, and only a worker with the same folder serves", async () => {
    const folders = ["/recorded/one", "/recorded/two"];
    const sessions = folders.map((folder, index) =>
      chat(`session${index}`, [["append", `${folder}: start x`]], { settings: { recorded_folder: folder } }),
    );
    const flags = ["--mcp", `node ${oddServer}`, "--mcp-folder", "start"];
    const [other, same] = ["other ", "start "].map((text) => worker(flags, tempFolder({ "start/log.txt": text })));
    await Promise.all([other.printed("Waiting"), same.printed("Waiting")]);
    const cwd = tempFolder({ "a.jsonl": jsonLines(sessions), "start/log.txt": "start " });
    const queued = await auditJson(["a.jsonl", ...flags, ...QUICK, "--queue", address], { cwd });
    expect(rung(queued, "output")).toEqual([2, 0, 0]);
    expect(other.output).not.toContain("Serving");
  });

  it("names a wrong password, an absent server and absent workers", async () => {
    const cwd = shopWith({ "a.jsonl": runs });
    const failure = async (...flags: string[]) => {
      const failed = audit(cwd, ...flags);
      expect(await failed.exitCode).toBe(2);
      return failed.output;
    };
    expect(await failure("--queue", address.replace("@", "-wrong@"))).toMatch(/refused the password.*--resume/s);
    expect(await failure("--worker-wait", "1")).toMatch(/Start one with samerun worker.*--resume/s);
    await redis.kill();
    expect(await failure()).toMatch(/Check that Redis or Valkey runs there.*--resume/s);
  });
});
