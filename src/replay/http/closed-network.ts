/** Reads what the kernel knows of a sandbox's own network, which shows traffic that no host can divert. */
import { readFileSync } from "node:fs";
import { codeOf } from "../../support/errors.js";
import type { Address } from "./outlet.js";

/** A packet with nowhere to go, a refused connection, and a datagram that nobody awaits, as a name lookup is. */
const FAILURES = /^(?:Ip6?OutNoRoutes|TcpAttemptFails|Udp6?NoPorts)$/;
const LOOPBACK = /^(?:localhost|127\.[\d.]+|0\.0\.0\.0|::1?)$/i;
const LISTENING = "0A";

export class ClosedNetwork {
  private failures = 0;

  /** `inside` gives the id of a process in the sandbox, or nothing where there is no sandbox. */
  constructor(private readonly inside: () => number | undefined) {}

  /** Whether something tried to leave since the last call, however quietly it took the error. */
  wasTried(): boolean {
    const before = this.failures;
    const lines = this.table("snmp");
    const counters = lines.flatMap(([group = "", ...names], row) =>
      row % 2 === 0 ? names.map((name, at) => [group.replace(":", name), lines[row + 1]?.[at + 1]]) : [],
    );
    const failed = [...counters, ...this.table("snmp6")].filter(([name = ""]) => FAILURES.test(name));
    this.failures = failed.reduce((sum, [, count]) => sum + Number(count), 0);
    return this.failures > before;
  }

  /** Whether the environment runs a server of its own there. */
  listensAt({ host, port }: Address): boolean {
    if (!LOOPBACK.test(host)) return false;
    const portOf = (address = "") => Number.parseInt(address.slice(-4), 16);
    const sockets = [...this.table("tcp"), ...this.table("tcp6")];
    return sockets.some(([, local, , state]) => state === LISTENING && portOf(local) === port);
  }

  private table(name: string): string[][] {
    const pid = this.inside();
    try {
      const lines = pid === undefined ? [] : readFileSync(`/proc/${pid}/net/${name}`, "latin1").trim().split("\n");
      return lines.map((line) => line.trim().split(/\s+/));
    } catch (error) {
      // The process has ended, or the kernel has no IPv6.
      if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return [];
      throw error;
    }
  }
}
