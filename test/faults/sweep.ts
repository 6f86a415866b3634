import { join } from "node:path";
import seedrandom from "seedrandom";
import { expect, vi } from "vitest";
import { runAudit } from "../../src/audit/audit.js";
import { type Fault, Injector, LINE_FAULTS, PROCESS_FAULTS } from "./injector.js";
import { ENVIRONMENTS, expectNothingFalse, type HostKind, Leftovers, ledgerWith, MARK } from "./ledger.js";

export interface Setup {
  host: HostKind;
  sandbox: boolean;
  /** Every attempt loads a host of its own, so that `load` can be struck too. */
  fresh: boolean;
}

const REQUESTS = ["load", "open", "step", "step", "step", "snapshot", "verdict", "snapshot", "end"];
const MOST_CASES = 16;

/** Every kind of fault at every message, in a seeded order. */
export function everyFault({ host, fresh }: Setup, seed: string): Fault[] {
  const attemptIsAProcess = host === "MCP" || (host === "Python" && !fresh);
  const kinds = [...LINE_FAULTS, ...PROCESS_FAULTS].filter((kind) => kind !== "kill the attempt" || attemptIsAProcess);
  // Without an oracle, there is no snapshot after it.
  const requests = host === "MCP" ? REQUESTS.toSpliced(-2, 1) : REQUESTS;
  const messages = { request: requests, reply: [...requests, "idle"] };
  const random = seedrandom(seed);
  return (["request", "reply"] as const)
    .flatMap((direction) => messages[direction].flatMap((_, at) => kinds.map((kind) => ({ kind, direction, at }))))
    .filter(({ at }) => fresh || at > 0)
    .map((fault) => ({ fault, rank: random() }))
    .sort((left, right) => left.rank - right.rank)
    .map(({ fault }) => fault);
}

/**
 * Audits the ledger until every fault has struck. After each audit nothing is false, lost or left behind, and
 * resuming it gives the whole truth. Gives the number of checks that the faults made unknown.
 */
export async function sweep({ host, sandbox, fresh }: Setup, faults: Fault[], seed: string): Promise<number> {
  const cases = Math.min(faults.length, MOST_CASES);
  const [folder, leftovers] = [ledgerWith(cases, host), new Leftovers()];
  const file = join(folder, ENVIRONMENTS[host]);
  const request = {
    selection: { archives: [join(folder, "runs.jsonl")] },
    environment: host === "MCP" ? { mcp: `node ${file}`, mcpFolder: join(folder, "start") } : { env: file },
    out: join(folder, "audit"),
    controls: ["N"],
    jobs: 1,
  };
  const audit = async (resume: boolean) => {
    const limits = { stepTimeout: 60, attemptTimeout: resume ? 240 : 120, grace: 0.2 };
    (await runAudit({ ...request, resume, execution: { sandbox, fresh, passEnv: [MARK], limits } })).close();
    await leftovers.expectNone();
    return expectNothingFalse(request.out, cases, host);
  };
  const injector = new Injector([...faults], seed);
  for (const [name, value] of Object.entries(leftovers.variables)) vi.stubEnv(name, value);
  let unknown = 0;
  try {
    while (injector.waiting.length > 0) {
      const before = injector.done.length;
      injector.enabled = true;
      unknown += await audit(false);
      expect(injector.done.length, `no attempt met ${JSON.stringify(injector.waiting[0])}`).toBeGreaterThan(before);
      injector.enabled = false;
      expect(await audit(true), "unknown after resuming").toBe(0);
    }
  } finally {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  }
  return unknown;
}
