import { join } from "node:path";
import { expect, it } from "vitest";
import { mcpSpec } from "../../src/replay/mcp/resolve.js";
import { oddServer } from "../mcp/helpers.js";
import { BYTES_16, play, TIME, tapeOf } from "./support.js";

it.each([
  ["Node", `node ${oddServer}`],
  ["Python", `python3 ${join(oddServer, "../odd_server.py")}`],
])("plays a tape larger than an environment variable in a %s server", async (_, mcp) => {
  const spec = await mcpSpec({}, { mcp });
  const unused = Array(10_000).fill(BYTES_16);
  const tape = tapeOf({ 1: { float: ["0.25"] }, 2: { "bytes:16": unused }, 3: { time: [TIME] }, 4: { float: ["1"] } });
  const tools = ["draw", "uuid", "now", "draw"];
  const { outputs, steps, start } = await play(spec, tools, tape, { snapshotsAfter: new Set([0, 1]) });
  const pinned = await play(spec, tools);
  const [id, now] = ["00112233-4455-4677-8899-aabbccddeeff", expect.stringContaining("2026-03-04T05:06:07.123")];
  expect(outputs).toEqual(["0.25", id, now, pinned.outputs[3]]);
  expect(steps.map(({ draws }) => draws.map(({ value }) => value))).toEqual([
    ["0.25"],
    [BYTES_16],
    [TIME],
    [outputs[3]],
  ]);
  expect(start).toMatchObject({ draws: [], importDraws: [] });
  expect(JSON.stringify([pinned.start, pinned.steps])).not.toMatch(/draws/i);
});
