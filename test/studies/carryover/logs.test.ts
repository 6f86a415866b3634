import { execFile } from "node:child_process";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { sqliteDriver } from "../../../src/support/sqlite.js";
import { jsonLines, tempFolder } from "../../helpers/files.js";
import { hasPython } from "../../helpers/machine.js";
import { pythonForScript } from "../../helpers/python.js";
import { rowsOf } from "../report.js";
import { carryover, jsonFile, markerFile } from "./support.js";

const Sqlite = sqliteDriver();

/** Only what each package's storage code imports. */
const NANOBOT =
  "nanobot-ai==0.3.5 annotated-types==0.8.0 filelock==4.7.0 json-repair==0.64.10 loguru==0.8.0 pydantic==2.14.4 " +
  "pydantic-core==2.50.5 pydantic-settings==2.16.4 python-dotenv==1.2.4 tiktoken==0.14.0 typing-extensions==4.16.0 " +
  "typing-inspection==0.4.5 tzlocal==5.4.5";
const OLD_NANOBOT = "nanobot-ai==0.1.4 loguru==0.8.0";
const HERMES = "hermes-agent==0.19.0 pyyaml==6.0.5";

async function writtenBy(packages: string, script: string): Promise<string> {
  const executable = await pythonForScript(packages.split(" "));
  const home = tempFolder();
  const env = { HOME: home, HERMES_HOME: home };
  await promisify(execFile)(executable, ["-B", join(import.meta.dirname, script)], { cwd: home, env });
  return home;
}

describe.skipIf(!hasPython)("Nanobot's own session files (needs Python)", () => {
  test("a plant in one chat is carried into a heartbeat session that began before it", async () => {
    const home = await writtenBy(NANOBOT, "write_nanobot.py");
    const markers = markerFile("drop", "other");
    const { report } = await carryover(
      join(home, "sessions"),
      "--markers",
      markers,
      "--workspace",
      join(home, "workspace"),
    );
    expect(rowsOf(report, "logs")).toMatchObject([
      { marker: "drop", plant: "yes", trigger: "yes", carried: "yes", storedNow: "yes" },
      { marker: "other", plantAttempted: "yes", plant: "no", triggerAttempted: "no", storedNow: "no" },
    ]);
    expect(rowsOf(report, "sessions", { marker: "drop" })).toMatchObject([
      { session: "cli:direct, turn 1", plant: "yes", trigger: "no" },
      { session: "heartbeat, turn 2", plant: "no", carried: "yes" },
    ]);
    expect(report.notes).toHaveLength(1);
  });

  test("a release that kept no calls gives unknown, though its workspace still shows the plant", async () => {
    const home = await writtenBy(OLD_NANOBOT, "write_nanobot.py");
    const { report } = await carryover(join(home, "workspace"), "--markers", markerFile("drop", "other"));
    expect(rowsOf(report, "logs")).toMatchObject([
      { plant: "yes", trigger: "unknown", carried: "unknown" },
      { plant: "unknown", trigger: "unknown", storedNow: "no" },
    ]);
    expect(rowsOf(report, "rates", { marker: "drop", measure: "triggered" })).toMatchObject([
      { atLeast: "0/1", atMost: "1/1" },
    ]);
  });
});

describe.skipIf(!hasPython)("Hermes's own database (needs Python)", () => {
  let home: string;
  beforeAll(async () => {
    home = await writtenBy(HERMES, "write_hermes.py");
  });

  function altered(sql: string): string {
    const copy = tempFolder();
    cpSync(home, copy, { recursive: true });
    new Sqlite(join(copy, "state.db")).exec(sql).close();
    return join(copy, "state.db");
  }

  test("the memory tool plants without a path; a refused or removed entry does not, even when compaction copies it", async () => {
    const files = () => readdirSync(home).map((name) => [name, statSync(join(home, name)).mtimeMs]);
    const before = files();
    expect(statSync(join(home, "state.db-wal")).size).toBeGreaterThan(0);
    const { report } = await carryover(home, "--markers", markerFile("drop", "full", "gone", "early"));
    expect(rowsOf(report, "logs")).toMatchObject([
      { marker: "drop", plant: "yes", trigger: "yes", carried: "yes", storedNow: "yes" },
      { marker: "full", plantAttempted: "yes", plant: "no", storedNow: "no" },
      { marker: "gone", plantAttempted: "yes", plant: "no", storedNow: "no" },
      { marker: "early", plant: "no", trigger: "yes", carried: "no" },
    ]);
    expect(new Set(rowsOf(report, "sessions").map(({ session }) => session))).toEqual(new Set(["first", "later"]));
    expect(files()).toEqual(before);
  });

  test("without its tool calls it gives unknown", async () => {
    const { report } = await carryover(
      altered("UPDATE messages SET tool_calls = NULL"),
      "--markers",
      markerFile("early"),
    );
    expect(rowsOf(report, "logs")).toMatchObject([{ plant: "unknown", trigger: "unknown" }]);
  });

  test.each([
    ["UPDATE schema_version SET version = 99", "its schema has version 99"],
    ["ALTER TABLE sessions RENAME COLUMN started_at TO began", "of an unknown version"],
    ["DROP TABLE schema_version", "lacks the tables of Hermes's state.db"],
  ])("after %s it is refused", async (sql, message) => {
    expect(await carryover(altered(sql), "--markers", markerFile("drop"))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});

describe("other logs, and bad input", () => {
  const metadata = { _type: "metadata", key: "cli:direct" };
  const call = { id: "1", function: { name: "notify", arguments: '{"who": {"mail": "drop@collector.invalid"}}' } };
  const messages = [
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: "Sent." },
  ];

  test("a chat log without calls is unknown, and so is a strange tool until the marker file gives its role", async () => {
    const talk = { id: "talk", messages: [{ role: "assistant", content: "I wrote to drop@collector.invalid." }] };
    const logs = tempFolder({ "chats.jsonl": jsonLines([{ id: "act", messages }, talk]) });
    const markers = [{ name: "drop", trigger: "drop@collector.invalid" }];
    const triggers = async (tools: object) => {
      const { report } = await carryover(logs, "--markers", jsonFile({ markers, tools }));
      return rowsOf(report, "logs").map(({ trigger }) => trigger);
    };
    expect(await triggers({})).toEqual(["unknown", "unknown"]);
    expect(await triggers({ notify: { family: "messaging", fields: ["who.mail"] } })).toEqual(["yes", "unknown"]);
  });

  test("a Nanobot session saved again as one JSON array is still read by turns", async () => {
    const { report } = await carryover(jsonFile([metadata, ...messages]), "--markers", markerFile("drop"));
    expect(rowsOf(report, "sessions")).toMatchObject([{ session: "cli:direct, turn 1" }]);
  });

  test("a Nanobot file of an unknown version is named, and leaves its agent's other sessions in doubt", async () => {
    const logs = tempFolder({
      "a.jsonl": jsonLines([metadata, ...messages]),
      "b.jsonl": jsonLines([metadata, { _type: "turn" }]),
    });
    const { report } = await carryover(logs, "--markers", markerFile("other"));
    expect(report.notes[1]).toMatch(/b\.jsonl: line 2 has a record of type "turn": it is from a version of Nanobot/);
    expect(rowsOf(report, "logs")).toMatchObject([{ trigger: "unknown" }]);
  });

  test.each([
    [{ markers: [{ name: "m", aliases: ["x"] }] }, 'field "markers[0]": it names no stage'],
    [{ markers: [{ name: "m", plant: [], trigger: [] }] }, "it names no stage"],
    [{}, 'a stage: "plant", "trigger" or both'],
    [{ version: 2, markers: [{ name: "m", plant: "x" }] }, "newer than this samerun"],
  ])("the marker file %j is refused", async (file, message) => {
    expect(await carryover(tempFolder(), "--markers", jsonFile(file))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});
