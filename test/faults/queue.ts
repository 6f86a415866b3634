/** Faults in an audit of the ledger through a real queue: in its worker, its server, or the command itself. */
import { Redis } from "ioredis";
import seedrandom from "seedrandom";
import { expect } from "vitest";
import { processTree, signalQuietly } from "../../src/replay/process-tree.js";
import { cliPath } from "../helpers/cli.js";
import { sandboxFlags } from "../helpers/machine.js";
import { freePort, Running } from "../helpers/processes.js";
import { startRedis } from "../helpers/redis.js";
import { LedgerAudit } from "./command.js";
import { ENVIRONMENTS, Leftovers, MARK } from "./ledger.js";

/** Each has four attempts. A fault strikes in the first half of those, so that there is work left to lose. */
const CASES = 16;
const LATEST_RESULT = 32;

class Cluster {
  readonly address: string;
  readonly audit: LedgerAudit;
  readonly workers: Running[] = [];
  readonly leftovers = new Leftovers();
  server: Running;
  command: Running;

  constructor(readonly port: number) {
    this.address = `redis://127.0.0.1:${port}`;
    this.audit = new LedgerAudit(CASES, [...sandboxFlags, "--queue", this.address, "--jobs", "1"]);
  }

  async addWorker(): Promise<void> {
    const flags = ["--queue", this.address, "--env", ENVIRONMENTS.Python, "--pass-env", MARK, "--jobs", "1"];
    const options = { cwd: this.audit.cwd, env: { ...process.env, ...this.leftovers.variables } };
    const worker = new Running(process.execPath, [cliPath, "worker", ...flags, ...sandboxFlags], options);
    this.workers.unshift(worker);
    await worker.printed("Waiting for work");
  }

  async replaceWorker(signal: NodeJS.Signals): Promise<void> {
    await this.workers.shift()?.kill(signal);
    await this.addWorker();
  }

  async tellServer(name: string, ...args: string[]): Promise<void> {
    const client = new Redis(this.address);
    await client.call(name, ...args).finally(() => client.disconnect());
  }

  /** Starts the command, and returns when workers have delivered that many results. */
  async runUntil(results: number): Promise<void> {
    const monitor = await new Redis(this.address, { lazyConnect: true }).monitor();
    let seen = 0;
    const reached = new Promise<undefined>((done) => {
      monitor.on("monitor", (_, args) => args.includes("returnvalue") && ++seen === results && done(undefined));
    });
    this.command = this.audit.start();
    const ended = await Promise.race([reached, this.command.exitCode]).finally(() => monitor.disconnect());
    expect(ended, this.command.output).toBeUndefined();
  }
}

interface QueueFault {
  strike(cluster: Cluster): unknown;
  /** The command's exit code, and with 2 the cause that it must name. */
  ends: 0 | 130 | null | RegExp;
  mend?(cluster: Cluster): unknown;
}

export const QUEUE_FAULTS = {
  "the worker is killed": { strike: (cluster) => cluster.replaceWorker("SIGKILL"), ends: 0 },
  "the worker is told to stop": { strike: (cluster) => cluster.replaceWorker("SIGTERM"), ends: 0 },
  "the worker's hosts are killed": {
    strike({ workers: [worker] }) {
      for (const { pid } of processTree(worker.pid).slice(1)) signalQuietly(pid, "SIGKILL");
    },
    ends: 0,
  },
  "a worker hangs, and wakes when another has done its work": {
    async strike(cluster) {
      cluster.workers[0].signal("SIGSTOP");
      await cluster.addWorker();
    },
    ends: 0,
    mend: ({ workers }) => workers[1].signal("SIGCONT"),
  },
  "the only worker hangs": {
    strike: ({ workers }) => workers[0].signal("SIGSTOP"),
    ends: /no worker/,
    mend: ({ workers }) => workers[0].signal("SIGCONT"),
  },
  "the command is killed": { strike: ({ command }) => command.signal("SIGKILL"), ends: null },
  "the command is interrupted": { strike: ({ command }) => command.signal("SIGINT"), ends: 130 },
  "the server is killed": {
    strike: ({ server }) => server.kill(),
    ends: /cannot use the queue/,
    mend: async (cluster) => Object.assign(cluster, { server: await startRedis(cluster.port) }),
  },
  "the server hangs": {
    strike: ({ server }) => server.signal("SIGSTOP"),
    ends: /cannot use the queue/,
    mend: ({ server }) => server.signal("SIGCONT"),
  },
  "the server is emptied": { strike: (cluster) => cluster.tellServer("FLUSHALL"), ends: /work has vanished/ },
  "the server is full": {
    strike: (cluster) => cluster.tellServer("CONFIG", "SET", "maxmemory", "1"),
    ends: /maxmemory/,
    mend: (cluster) => cluster.tellServer("CONFIG", "SET", "maxmemory", "0"),
  },
  "every connection is cut": {
    strike: (cluster) => cluster.tellServer("CLIENT", "KILL", "TYPE", "normal"),
    ends: /cannot use the queue/,
  },
} satisfies Record<string, QueueFault>;

/**
 * Strikes at a seeded moment. The command ends as it should, nothing is false, lost or left behind, and the workers
 * that live on serve its resumption.
 */
export async function strikeQueue(name: keyof typeof QUEUE_FAULTS, seed: string): Promise<void> {
  const { strike, ends, mend }: QueueFault = QUEUE_FAULTS[name];
  const results = 1 + Math.floor(seedrandom(name + seed)() * LATEST_RESULT);
  const cluster = new Cluster(await freePort());
  try {
    cluster.server = await startRedis(cluster.port);
    await cluster.addWorker();
    await cluster.runUntil(results);
    await strike(cluster);
    const [code, { output }] = [await cluster.command.exitCode, cluster.command];
    expect(code, output).toBe(ends instanceof RegExp ? 2 : ends);
    if (ends instanceof RegExp) expect(output).toMatch(new RegExp(`${ends.source}.*--resume`, "s"));
    expect(output).not.toMatch(/\n\s+at /);
    await mend?.(cluster);
    expect(await cluster.audit.expectRecovery()).toBe("resumed");
    for (const worker of cluster.workers) {
      expect(await worker.kill("SIGINT"), worker.output).toBe(0);
      expect(worker.output).not.toMatch(/\n\s+at /);
    }
    await cluster.leftovers.expectNone();
  } finally {
    for (const each of [cluster.command, ...cluster.workers, cluster.server]) await each?.kill();
  }
}
