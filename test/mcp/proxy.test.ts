import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { noProblems, readArchives } from "../../src/audit/read-archives.js";
import { stepsOf } from "../formats/read.js";
import { cliPath, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { oddServer } from "./helpers.js";

const hello = { jsonrpc: "2.0", id: 0, method: "initialize", params: {} };
const call = (id: number, name: string) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name } });

async function recorded(out: string) {
  const traces = [];
  for await (const trace of readArchives([out], { problems: noProblems() })) traces.push(trace);
  return traces;
}

describe("samerun record before an MCP server", () => {
  it("passes every byte and the exit code on, and writes nothing without a call", async () => {
    const [out, input] = [tempFolder(), '{ "n" : 25.0 }\r\nnot JSON é\n\nno newline'];
    const result = await samerun(["record", "--out", out, "--", "sh", "-c", "cat; echo oops >&2; exit 7"], { input });
    expect(result).toEqual({ code: 7, stdout: input, stderr: "oops\n" });
    expect(readdirSync(out)).toEqual([]);
  });

  it("records a client that does not wait, with the folder before and after", async () => {
    const [out, folder] = [tempFolder(), tempFolder()];
    const input = jsonLines([hello, call(1, "count"), call(2, "append")]);
    await samerun(["record", "--out", out, "--mcp-folder", folder, "--", "node", oddServer], { input, cwd: folder });
    const [trace] = await recorded(out);
    expect(stepsOf(trace)).toEqual(["count {} -> 1", `append {} -> ${folder}: x`]);
    expect(trace).toMatchObject({ family: "odd", settings: { recorded_folder: folder } });
    expect(trace.archived.states.map(({ after, tables }) => [after, JSON.parse(tables.files.json).length])).toEqual([
      [0, 0],
      [2, 1],
    ]);
  });

  it("marks the run incomplete when the server dies during a call", async () => {
    const out = tempFolder();
    const input = jsonLines([hello, call(1, "count"), call(2, "exit")]);
    expect((await samerun(["record", "--out", out, "--", "node", oddServer], { input })).code).toBe(3);
    const [trace] = await recorded(out);
    expect(stepsOf(trace)).toEqual(["count {} -> 1", "exit {} -> ?the log has no result for this call"]);
    expect(trace.incomplete).toMatch(/before every call was answered/);
  });

  it.each([
    ["SIGTERM", false],
    ["SIGKILL", true],
  ] as const)("keeps the answered calls after %s", async (signal, incomplete) => {
    const out = tempFolder();
    const proxy = spawn(process.execPath, [cliPath, "record", "--out", out, "--", "node", oddServer]);
    proxy.stdin.write(jsonLines([call(1, "count")]));
    await once(proxy.stdout, "data");
    proxy.kill(signal);
    await once(proxy, "exit");
    const [trace] = await recorded(out);
    expect([stepsOf(trace), trace.incomplete !== undefined]).toEqual([["count {} -> 1"], incomplete]);
  });

  it("refuses a missing server, and an output inside the server's folder", async () => {
    const folder = tempFolder();
    const missing = await samerun(["record", "--", "no-such-server"]);
    const inside = await samerun(["record", "--out", join(folder, "runs"), "--mcp-folder", folder, "--", "cat"]);
    expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot start the MCP server") });
    expect(inside).toMatchObject({ code: 2, stderr: expect.stringContaining("lies in the server's folder") });
  });

  it("does not append to a file of another kind", async () => {
    const out = join(tempFolder({ "chats.jsonl": '{"messages": []}\n' }), "chats.jsonl");
    const refused = await samerun(["record", "--out", out, "--", "cat"]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("is not a samerun trace file") });
  });
});
