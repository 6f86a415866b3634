import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Branch } from "../../src/index.js";
import { archive, ONCE } from "../benchmarks/tau2-bench/reference.js";
import { auditJson } from "../helpers/cli.js";
import { shared } from "../helpers/files.js";
import { unpackSource } from "../helpers/sources.js";

async function withBranch(
  folder: string,
  id: string,
  at: number | undefined,
  work: (branch: Branch, passes: () => Promise<boolean>) => Promise<void>,
) {
  const branch = await Branch.open(folder, id, { at });
  await work(branch, async () => (await branch.verdict()).verdict?.success).finally(() => branch.close());
}

describe.skipIf(!shared)("branches (needs SAMERUN_ARCHIVES)", () => {
  it.each([
    ["BFCL", () => [join(shared, "archives/bfcl/v3")]],
    ["AgentDojo", () => [join(shared, "archives/agentdojo")]],
    ["tau-bench", () => [join(shared, "archives/tau-bench"), "--runtime", unpackSource("tau-bench-7362a17")]],
    [
      "tau2-bench",
      () => [
        archive("telecom-gpt-4.1.json"),
        archive("telecom-solo-gpt-4.1.json"),
        "--runtime",
        unpackSource("tau2-bench-b02b509"),
      ],
    ],
  ])("that follow a run of %s from midway get the audit's verdict", async (_, archives) => {
    const { out, cases } = await auditJson([...archives(), ...ONCE, "--sample", "5"]);
    const graded = cases.filter(({ controls }) => controls.N.verdict);
    expect(graded.length).toBeGreaterThan(2);
    for (const { id, steps, controls } of graded) {
      await withBranch(out, id, steps >> 1, async (branch, passes) => {
        await branch.rest();
        expect([id, await passes()]).toEqual([id, controls.N.verdict.success]);
      });
    }
  });

  it("are graded on their own answer in AgentDojo", async () => {
    const run = join(shared, "archives/agentdojo/runs/gpt-4o-2024-05-13/workspace/user_task_0/none/none.json");
    const { out, cases } = await auditJson([run, ...ONCE]);
    await withBranch(out, cases[0].id, undefined, async (branch, passes) => {
      branch.answer("I do not know.");
      expect(await passes()).toBe(false);
      const { content } = JSON.parse(readFileSync(run, "utf8")).messages.at(-1);
      branch.answer(content);
      expect(await passes()).toBe(true);
    });
  });

  it("let tau2-bench's user act when the agent has replied", async () => {
    const runtime = unpackSource("tau2-bench-b02b509");
    const { out, cases } = await auditJson([
      archive("telecom-gpt-4.1.json"),
      "--runtime",
      runtime,
      ...ONCE,
      "--only",
      "passed",
      "--sample",
      "1",
    ]);
    await withBranch(out, cases[0].id, 0, async (branch, passes) => {
      expect(await passes()).toBe(false);
      while (!branch.conversation.some(({ role, calls }) => role === "user" && calls)) await branch.reply("Go on.");
      expect(branch.conversation.filter(({ role, calls }) => role === "assistant" && calls)).toEqual([]);
    });
  });
});

const oldBfcl = process.env.SAMERUN_OLD_BFCL;

it.skipIf(!shared || !oldBfcl)(
  "a BFCL checkout from before the renaming replays, grades and branches (needs SAMERUN_OLD_BFCL)",
  async () => {
    const runs = join(shared, "archives/bfcl/v3");
    const { out, cases } = await auditJson([
      runs,
      "--runtime",
      oldBfcl,
      ...ONCE,
      "--case",
      "multi_turn_base_{1,6,175}",
    ]);
    expect(cases.map(({ controls }) => [controls.N.checks.output, controls.N.checks.verdict])).toEqual([
      ["match", "match"],
      ["match", "match"],
      ["difference", "match"],
    ]);
    await withBranch(out, "multi_turn_base_1", 0, async (branch, passes) => {
      expect((await branch.tools()).map(({ name }) => name)).toContain("ls");
      await branch.rest();
      expect(await passes()).toBe(true);
    });
  },
);
