import { describe, expect, it } from "vitest";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { everyFault, type Setup, sweep } from "./sweep.js";

// These are seeded samples. The release tests inject every fault at every message.
describe("a fault at a message of the protocol makes nothing false, and loses nothing", () => {
  async function sample(setup: Setup, count: number) {
    const seed = JSON.stringify(setup);
    // A wrong digit in a step's output is the shortest way to a false difference, so it is always among them.
    const faults = [{ kind: "garble", direction: "reply", at: 2 }, ...everyFault(setup, seed).slice(1, count)];
    expect(await sweep(setup, faults, seed)).toBeGreaterThan(0);
  }

  it.skipIf(!hasPython)("on the Python host (needs Python)", () =>
    sample({ host: "Python", sandbox: hasSandbox, fresh: false }, 10),
  );

  it.skipIf(!hasPython)("on a Python host that serves one attempt, without a sandbox (needs Python)", () =>
    sample({ host: "Python", sandbox: false, fresh: true }, 3),
  );

  it("on the JavaScript host", () => sample({ host: "JavaScript", sandbox: hasSandbox, fresh: false }, 4));

  it("on the MCP host", () => sample({ host: "MCP", sandbox: hasSandbox, fresh: false }, 3));

  it("on an MCP host that dies without a sandbox to take its server along", async () => {
    const faults = (["kill the host", "garble"] as const).map((kind) => ({ kind, direction: "request", at: 3 }));
    expect(await sweep({ host: "MCP", sandbox: false, fresh: false }, faults, "orphans")).toBeGreaterThan(0);
  });
});
