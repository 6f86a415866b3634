import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { loadProbe } from "../../src/analyses/probe/load-probe.js";
import { loadContract } from "../../src/audit/contracts.js";
import { formatsOf } from "../../src/audit/plugins.js";
import { noProblems, readArchives } from "../../src/audit/read-archives.js";
import { loadControl } from "../../src/core/control.js";
import { stringifyJson } from "../../src/core/trace/json.js";
import { parseJsonSequence } from "../../src/core/trace/parse-json.js";
import { configured } from "../../src/terminal/flags.js";
import { tempFolder } from "../helpers/files.js";
import { SAMPLES } from "./samples.js";

type Saving = (name: string, text: string) => [name: string, content: string | Uint8Array];

const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const asText =
  (change: (text: string) => string | Uint8Array): Saving =>
  (name, text) => [name, change(text)];
const asJson =
  (write: (values: string[]) => string): Saving =>
  (name, text) => {
    if (!/\.jsonl?$/.test(name)) return [name, text];
    return [name, write([...parseJsonSequence(text)].map(({ value }) => stringifyJson(value)))];
  };
const indented = (json: string) => JSON.stringify(JSON.parse(json), null, 4);

const SAVINGS: Record<string, Saving> = {
  "with a byte order mark": asText((text) => `\ufeff${text}`),
  "by PowerShell": asText((text) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le")),
  "with CRLF": asText(crlf),
  "with blank lines": asJson((values) => `\n${values.join("\n \n")}\n\n`),
  "pretty-printed": asJson((values) => values.map(indented).join("\n")),
  "without its last newline, a value a line": asJson((values) => values.join("\n")),
  "as an array": asJson((values) => (values.length > 1 ? indented(`[${values}]`) : values.join(""))),
  gzipped: (name, text) => [`${name}.gz`, gzipSync(text)],
  "with an upper-case extension": (name, text) => [name.replace(/\.\w+$/, (ending) => ending.toUpperCase()), text],
};

/** AppWorld's own loader fixes the names and the layout of its files. */
const NAMED = {
  appworld: {
    "pretty-printed": "api_calls.jsonl: line 1 is not one whole JSON record",
    "as an array": "api_calls.jsonl: line 1 is not one whole JSON record",
    "with an upper-case extension": "put it at TASK_ID/logs/environment_io.md",
  },
};

const STRAYS = { ".DS_Store": "\0\0", "Thumbs.db": "\0\0", "notes.txt": "[draft]", "package.json": '{"name": "x"}' };

/** Reads a folder with an awkward name, stray files and a loop of links. */
async function read(files: [string, string | Uint8Array][]) {
  const inside = [...files, ...Object.entries(STRAYS)].map(([name, content]) => [
    `r\u00e9sum\u00e9 (2)/${name}`,
    content,
  ]);
  const folder = join(tempFolder(Object.fromEntries(inside)), "r\u00e9sum\u00e9 (2)");
  symlinkSync("..", join(folder, "up"));
  const [problems, formats, traces] = [noProblems(), new Set<string>(), []];
  for await (const trace of readArchives([folder], { problems, onFile: (_, { name }) => void formats.add(name) })) {
    traces.push({ ...trace, source: undefined, archive: undefined });
  }
  return { traces, formats: [...formats], unreadable: problems.unreadable };
}

const textFormats = formatsOf().flatMap(({ name }) => (name.endsWith("-sqlite") ? [] : name));

describe.each(textFormats)("an archive in the format %s", (format) => {
  it.each(Object.keys(SAVINGS))("reads the same, or names the cause, when saved %s", async (saving) => {
    const files = Object.entries(SAMPLES[format]);
    const clean = await read(files);
    expect(clean).toMatchObject({ formats: [format], unreadable: [] });
    expect(clean.traces[0].steps).not.toEqual([]);
    const saved = await read(files.map((file) => SAVINGS[saving](...file)));
    const cause = NAMED[format]?.[saving];
    if (cause) expect(JSON.stringify(saved)).toContain(cause);
    else expect(saved).toEqual(clean);
  });
});

describe.each([
  ["a contract", { name: "mine", checks: ["output"], masks: [{ name: "m", pattern: "\u00e9" }] }, loadContract],
  ["a control", { name: "mine", seed: 7, timezone: "Asia/Tokyo" }, loadControl],
  ["a probe", { name: "mine", continuation: [{ tool: "th\u00e9" }] }, async (path) => (await loadProbe(path)).file],
  [
    "samerun.json",
    { repeat: 3, set: { name: "\u00e9" } },
    async (config) => ({ ...(await configured({ config })), config: "" }),
  ],
])("%s", (_, content, load) => {
  const saved = (saving: Saving) => {
    const [name, bytes] = saving("my file.json", `${JSON.stringify(content, null, 2)}\n`);
    return load(join(tempFolder({ [name]: bytes }), name));
  };

  it.each(Object.keys(SAVINGS))("reads the same when saved %s", async (saving) => {
    expect(await saved(SAVINGS[saving])).toEqual(await saved(asText(String)));
  });
});
