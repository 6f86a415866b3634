import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";
import { type Api, auditFromHar, type Call, chatLog, RECORD, startApi } from "../http/support.js";

const MATCHING = { output: "match", requests: "match" };
const edit = (path: string, was: string | RegExp, now: string) => {
  expect(readFileSync(path, "utf8").replace(was, now)).not.toBe(readFileSync(path, "utf8"));
  writeFileSync(path, readFileSync(path, "utf8").replace(was, now));
};

let api: Api;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.stop());

function project(file: string, runs: Record<string, Call[]>, origin = api.http) {
  const code = readFileSync(join(projectRoot, "test/http", file), "utf8").replace("THE_API", origin);
  const log = chatLog(runs).replaceAll('"messages"', '"verdict":{"success":true},"messages"');
  return tempFolder({ [file]: code, "runs.jsonl": log, "cert.pem": api.certificate });
}

describe.skipIf(!hasSandbox)("--http (needs bubblewrap)", () => {
  it("serves an import, a constructor, a verdict, and requests that outlast their step", async () => {
    const outputs = {
      started: '["catalog","session"]',
      pay: "ok",
      notify: "ok",
      upload: "scans",
      together: '["a","b","c"]',
      firstEvents: "data: 1\n\ndata: 2\n\ndata: 3",
      ownServer: "mine",
    };
    const calls = Object.entries(outputs).map(([tool, output]): Call => [tool, {}, output]);
    const cwd = project("shop.mjs", { all: calls, reversed: calls.toReversed(), grpc: [["grpc", {}, "ok"]] });
    const args = ["--env", "shop.mjs", "--control", "N,H"];
    const { checks, out } = await auditFromHar(cwd, [...args, ...RECORD]);
    const whole = { ...MATCHING, verdict: "match", repeatable: "match" };
    expect(checks).toMatchObject({ all: whole, reversed: whole, grpc: { output: "unknown", requests: "unknown" } });
    expect((await samerun(["verify", out], { cwd })).code).toBe(0);

    // The recorded server had been paid. Its word on that is no verdict on code that does not pay.
    edit(join(cwd, "shop.mjs"), /await get\("\/payments".*/, "");
    expect((await auditFromHar(cwd, args)).checks.all).toMatchObject({ requests: "difference", verdict: "unknown" });
  });

  it("keeps a connection from one step to the next, and replays a named server and a refused certificate", async () => {
    const calls: Call[] = [
      ["get", { path: "/count" }, '{"count":1}'],
      ["get", { path: "/count" }, '{"count":2}'],
    ];
    const cwd = project("kept.py", { kept: calls, distrusting: [["distrust", {}, "refused"]] }, api.https);
    const { connections } = api.seen;
    const expected = { kept: MATCHING, distrusting: MATCHING };
    expect((await auditFromHar(cwd, ["--env", "kept.py", ...RECORD])).checks).toMatchObject(expected);
    expect(api.seen.connections).toBe(connections + 2);
    for (const file of ["kept.py", "api.har"]) edit(join(cwd, file), /localhost/g, "api.test");
    expect((await auditFromHar(cwd, ["--env", "kept.py"])).checks).toMatchObject(expected);
  });
});
