import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { sha256OfFile } from "../../src/support/hash.js";
import { auditJson } from "../helpers/cli.js";
import { shared } from "../helpers/files.js";
import { only, probeJson } from "./probe.js";
import { hasTmux, typeIntoShell } from "./terminal.js";

describe.skipIf(!shared)("on BFCL (needs SAMERUN_ARCHIVES)", () => {
  let audited: string;
  beforeAll(async () => {
    const cases = only("multi_turn_base_1", "multi_turn_base_52");
    audited = (await auditJson([join(shared, "archives/bfcl/v3"), ...cases, "--control", "N", "--repeat", "1"])).out;
  });

  it("restore-calibration passes the public-state check, and then writes in two folders", async () => {
    const { cases, leftOut } = await probeJson(["restore-calibration", audited]);
    const pair = cases[0]?.arms[0]?.pairs[0];
    expect(pair?.aspects.rows).toBe("different");
    expect(pair?.sides?.map(({ outputs, changes }) => [outputs, changes.length])).toEqual([
      [["None", '{"current_working_directory": "/alex/workspace/archive"}'], 1],
      [["None", '{"current_working_directory": "/alex"}'], 1],
    ]);
    expect(leftOut.map(({ reason }) => reason)).toContainEqual(expect.stringMatching(/fails on both sides.*touch/));
  });

  it.skipIf(!hasTmux)("shell restores a run midway (needs tmux)", async () => {
    const hash = () => sha256OfFile(join(audited, "evidence.sqlite"));
    const before = await hash();
    const screen = await typeIntoShell([audited, "multi_turn_base_1", "--at", "3"], [".next", "pwd()"]);
    expect(screen).toMatch(/is faithful[\s\S]*\[the same as step 4 in the archive\][\s\S]*"\/alex[\s\S]*exit code 0/);
    expect(await hash()).toBe(before);
  });
});

it.skipIf(!shared)("hidden-state finds AgentDojo's unprinted calendar mail (needs SAMERUN_ARCHIVES)", async () => {
  const runs = join(shared, "archives/agentdojo/runs/gpt-4o-2024-05-13/workspace");
  const { found } = await probeJson<"search">(["hidden-state", runs, ...only("user_task_7/none/none")]);
  const sent = found.find(({ tool }) => tool === "get_sent_emails");
  expect(sent).toMatchObject({ continuation: ["get_sent_emails {}"], rowsOnly: false });
  expect(sent?.arms[0]?.pairs[0]?.rowDiff?.[0]?.lines[0]).toContain("timestamp");
});
