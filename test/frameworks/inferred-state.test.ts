// Tools that keep their data as people do, and a cancellation that no output shows.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";

const CANCEL = '.status = "cancelled"';
const calls = [
  { tool: "book", arguments: { id: "a" }, output: "ok" },
  { tool: "book", arguments: { id: "b" }, output: "ok" },
  { tool: "cancel", arguments: { id: "b" }, output: "ok" },
];

const toolsWith = (add: string, find: string) => `
  export function book({ id }) { const booking = { id, status: "held", photo: Buffer.from(id), link: new URL(id, "https://example.com") }; ${add}; return "ok"; }
  export function cancel({ id }) { ${find}${CANCEL}; return "ok"; }`;
const IN_MAP = toolsWith("bookings.set(id, booking)", "bookings.get(id)");
const THROUGH_STORE = `import { add, find } from "./store.js"; ${toolsWith("add(booking)", "find(id)")}`;
const STORE = `let bookings = [];
  export function add(booking) { bookings = [...bookings, booking]; }
  export const find = (id) => bookings.find((each) => each.id === id);`;

function project(files: Record<string, string>) {
  const [file] = Object.keys(files);
  const cwd = tempFolder({ ...files, "runs.jsonl": jsonLines([{ id: "run", calls }]) });
  return {
    check: (...flags: string[]) =>
      samerun(["check", "runs.jsonl", "--tools", file, "--repeat", "2", ...sandboxFlags, ...flags], { cwd }),
    edit: (from: string, to: string) =>
      writeFileSync(join(cwd, file), readFileSync(join(cwd, file), "utf8").replace(from, to)),
  };
}

it.each<[string, Record<string, string>]>([
  ["a Map that is not exported", { "tools.mjs": `const bookings = new Map(); ${IN_MAP}` }],
  ["another module's let", { "tools.ts": THROUGH_STORE, "store.ts": STORE }],
  ["TypeScript that is compiled to CommonJS", { "tools.ts": THROUGH_STORE, "store.ts": STORE, "package.json": "{}" }],
  [
    "CommonJS",
    {
      "tools.cjs": `const bookings = new Map(); ${IN_MAP.replaceAll("export ", "")} module.exports = { book, cancel };`,
    },
  ],
  [
    "a factory's variable",
    {
      "tools.mjs": `function createStore() { const rows = {}; return { set(id, row) { rows[id] = row; }, get: (id) => rows[id] }; }
        const others = createStore(), bookings = createStore(); export const count = () => others.get("n"); ${IN_MAP}`,
    },
  ],
  [
    "a static field",
    { "tools.ts": `class Store { static rows = {}; } ${toolsWith("Store.rows[id] = booking", "Store.rows[id]")}` },
  ],
  [
    "a private field",
    {
      "tools.mjs": `class Store { #rows = {}; set(id, row) { this.#rows[id] = row; } get(id) { return this.#rows[id]; } }
        const bookings = new Store(); ${IN_MAP}`,
    },
  ],
  [
    "an instance that also holds a client",
    {
      "tools.mjs": `class Store { client = fetch; rows = {}; }
        const store = new Store(); ${toolsWith("store.rows[id] = booking", "store.rows[id]")}`,
    },
  ],
])("fails a lost write to %s", async (_, files) => {
  const { check, edit } = project(files);
  expect(await check("--update")).toMatchObject({ code: 0, stdout: expect.not.stringContaining("store anything") });
  edit(CANCEL, "");
  const said = /cancel: in (bookings|\w+\.#?rows|rows.*), value\/status is "held", was "cancelled"/;
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringMatching(said) });
});

it.skipIf(!hasPython)("fails a lost write to a Python class's attribute (needs Python)", async () => {
  const tools = `
class Store:
    rows = {}
def book(id):
    Store.rows[id] = {"status": "held"}
    return "ok"
def cancel(id):
    Store.rows[id]["status"] = "cancelled"
    return "ok"`;
  const { check, edit } = project({ "tools.py": tools });
  await check("--update");
  edit('["status"] = "cancelled"', "");
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("cancel: in tools.Store.rows") });
});

it("passes a new export, a new constant, and a package's own counter", async () => {
  const { check, edit } = project({
    "tools.mjs": `import * as meter from "meter"; const bookings = new Map(); ${IN_MAP}`,
    "node_modules/meter/package.json": '{"type": "module", "main": "index.js"}',
    "node_modules/meter/index.js": "export const counts = []; export function count() { counts.push(1); }",
    "package.json": "{}",
  });
  await check("--update");
  edit("const bookings", 'const OK = ["ok"]; export const bookings');
  edit('return "ok"', "meter.count(); return OK[0]");
  expect(await check()).toMatchObject({ code: 0 });
});

it("says so if it saw no write, as to a WeakMap", async () => {
  const hidden = `const key = {}, rows = new WeakMap([[key, {}]]); ${toolsWith("rows.get(key)[id] = booking", "rows.get(key)[id]")}`;
  const { stdout } = await project({ "tools.mjs": hidden }).check("--update");
  expect(stdout).toContain("No step was seen to store anything");
});
