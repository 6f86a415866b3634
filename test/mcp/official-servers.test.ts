import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { installRuntime } from "../../src/replay/python/install.js";
import { findInterpreter } from "../../src/replay/python/spec.js";
import { sqliteDriver } from "../../src/support/sqlite.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { hasPython } from "../helpers/machine.js";
import { type Call, checksOf, npmServer, QUICK, recordSession, workspace } from "./helpers.js";

const Sqlite = sqliteDriver();

/** The SQLite server was written for the first major version of the Python SDK. */
async function pypiServer(name: string): Promise<string> {
  const requirements = ["mcp-server-sqlite==2025.4.25", "mcp-server-time==2026.10.10", "mcp==1.30.0"];
  const install = { label: "mcp-servers", requirements, withDependencies: true };
  const { executable } = await installRuntime(await findInterpreter(), install);
  return join(dirname(executable), `mcp-server-${name}`);
}

const MATCH = { output: "match", state: "match" };
const CHANGED = { output: "difference", state: "difference" };

describe("sessions recorded through the proxy", () => {
  it("replay against the filesystem server, which catches a changed file even if no call read it", async () => {
    const { folder, start, out } = workspace({ "notes.txt": "one\n", "unread.txt": "same" });
    const [notes, moved] = [join(folder, "notes.txt"), join(folder, "old/notes.txt")];
    const calls: Call[] = [
      ["read_text_file", { path: notes }],
      ["edit_file", { path: notes, edits: [{ oldText: "one", newText: "two" }] }],
      ["create_directory", { path: dirname(moved) }],
      ["move_file", { source: notes, destination: moved }],
      ["read_text_file", { path: notes }],
      ["directory_tree", { path: folder }],
    ];
    const texts = await recordSession(["--out", out, "--mcp-folder", folder], [npmServer("filesystem"), folder], calls);
    expect([texts[0], texts[4]]).toEqual(["one\n", expect.stringContaining("ENOENT")]);

    const replay = [out, "--mcp", `${npmServer("filesystem")} ${folder}`, "--mcp-folder", start];
    const audit = await auditJson([...replay, ...QUICK, "--repeat", "2"]);
    expect(audit.cases[0]?.steps).toBe(6);
    expect(checksOf(audit)).toMatchObject([{ ...MATCH, repeatable: "match" }]);
    writeFileSync(join(start, "unread.txt"), "other");
    expect(checksOf(await auditJson([...replay, ...QUICK]))).toMatchObject([{ output: "match", state: "difference" }]);
    expect([readFileSync(moved, "utf8"), readFileSync(join(start, "notes.txt"), "utf8")]).toEqual(["two\n", "one\n"]);
  });

  it("replay against the memory server", async () => {
    const entity = (name: string) => ({ name, entityType: "person", observations: [] });
    const line = (name: string) => JSON.stringify({ type: "entity", ...entity(name) });
    const { folder, start, out } = workspace({ "memory.jsonl": line("Ada") });
    const calls: Call[] = [
      ["create_entities", { entities: [entity("Bo")] }],
      ["read_graph", {}],
      ["delete_entities", { entityNames: ["Bo"] }],
    ];
    const env = { MEMORY_FILE_PATH: join(folder, "memory.jsonl") };
    await recordSession(["--out", out, "--mcp-folder", folder], [npmServer("memory")], calls, env);

    const command = "MEMORY_FILE_PATH={folder}/memory.jsonl npx @modelcontextprotocol/server-memory";
    const replay = async () =>
      checksOf(await auditJson([out, "--mcp", command, "--mcp-folder", start, ...QUICK], { cwd: import.meta.dirname }));
    expect(await replay()).toMatchObject([MATCH]);
    writeFileSync(join(start, "memory.jsonl"), line("Eve"));
    expect(await replay()).toMatchObject([CHANGED]);
  });

  it.skipIf(!hasPython)("replay against the SQLite server (needs python3)", async () => {
    const server = await pypiServer("sqlite");
    const { folder, start, out } = workspace();
    const run = (place: string, sql: string) => new Sqlite(join(place, "shop.db")).exec(sql).close();
    run(folder, "CREATE TABLE stock (item, count); INSERT INTO stock VALUES ('tea', 3)");
    run(start, "PRAGMA page_size = 8192; CREATE TABLE stock (item, count); INSERT INTO stock VALUES ('tea', 3)");
    const calls: Call[] = [
      ["write_query", { query: "UPDATE stock SET count = count - 1" }],
      ["read_query", { query: "SELECT * FROM stock" }],
      ["read_query", { query: "SELECT * FROM missing" }],
    ];
    await recordSession(["--out", out, "--mcp-folder", folder], [server, "--db-path", join(folder, "shop.db")], calls);

    const replay = async () =>
      checksOf(await auditJson([out, "--mcp", `${server} --db-path shop.db`, "--mcp-folder", start, ...QUICK]));
    expect(await replay()).toMatchObject([MATCH]);
    run(start, "UPDATE stock SET count = 4");
    expect(await replay()).toMatchObject([CHANGED]);
  });

  it.skipIf(!hasPython)("of the time server differ, and are explained by the clock (needs python3)", async () => {
    const server = await pypiServer("time");
    const { out } = workspace();
    await recordSession(["--out", out], [server], [["get_current_time", { timezone: "Asia/Tokyo" }]]);
    // The server prints whole seconds.
    await new Promise((done) => setTimeout(done, 1000));
    const audit = await auditJson([out, "--mcp", server, ...QUICK]);
    expect(checksOf(audit)).toMatchObject([{ output: "difference", state: "unknown" }]);
    const { cases } = JSON.parse((await samerun(["explain", audit.out, "--json"])).stdout);
    expect(cases[0].causes[0]).toMatchObject({
      cause: "clock",
      grade: "restores",
      where: expect.stringContaining("server.py"),
    });
  });
});
