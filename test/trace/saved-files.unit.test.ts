import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { ArchiveFile } from "../../src/core/archive/archive-file.js";
import { tempFolder } from "../helpers/files.js";

const rows = [{ id: "caf\u00e9" }, { id: "\u{1f600}", list: [{ inner: true }] }];
const clean = rows.map((row) => `${JSON.stringify(row)}\n`).join("");

async function read(content: string | Uint8Array) {
  const file = new ArchiveFile(join(tempFolder({ "runs.jsonl": content }), "runs.jsonl"));
  await file.first();
  const found = [];
  for await (const record of file.rows()) found.push("value" in record ? record.value : record.error);
  return found;
}

describe("a file as people save it", () => {
  it.each<[string, string | Uint8Array]>([
    ["with a byte order mark", `\ufeff${clean}`],
    ["with CRLF and blank lines", `\r\n${clean.replaceAll("\n", "\r\n\r\n")}`],
    ["without a last newline", clean.trimEnd()],
    ["as UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["as big-endian UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le").swap16()],
    ["gzipped", gzipSync(clean)],
    ["as an array", JSON.stringify(rows)],
    ["as a pretty array", JSON.stringify(rows, null, 2)],
    ["as an array with a row a line", `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]`],
    ["as pretty records", rows.map((row) => JSON.stringify(row, null, 2)).join("\n")],
  ])("reads the same %s", async (_, content) => {
    expect(await read(content)).toEqual(rows);
  });

  it("loses only a broken line, even the first", async () => {
    expect(await read(`{"id": "cut\n${clean}{"id" 1}\n`)).toEqual([
      expect.stringMatching(/^line 1, column 12: .*truncated/),
      ...rows,
      expect.stringMatching(/^line 4, column 7: expected ":"/),
    ]);
  });

  it("does not guess at bytes that are not UTF-8", async () => {
    const content = Buffer.concat([Buffer.from(clean), Buffer.from('{"id":"caf\u00e9"}\n', "latin1")]);
    expect(await read(content)).toEqual([...rows, expect.stringMatching(/^line 3: .*UTF-8/)]);
  });

  it("keeps a character that lies across two chunks", async () => {
    for (const shift of [0, 1, 2, 3]) {
      const row = { id: "x".repeat(shift) + "\u{1f600}".repeat(70_000) };
      expect(await read(JSON.stringify(row))).toEqual([row]);
    }
  });

  it("names truncated gzip data", async () => {
    await expect(read(gzipSync(clean).subarray(0, 30))).rejects.toThrow(/gzip data ends early/);
  });
});
