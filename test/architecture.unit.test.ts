import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, it } from "vitest";
import { projectRoot } from "./helpers/files.js";

const source = join(projectRoot, "src");
const folderOf = (file: string) => file.split(sep)[0];

/** Each folder's row in the table of docs/architecture.md. */
const rows = new Map(
  readFileSync(join(projectRoot, "docs/architecture.md"), "utf8")
    .split("\n")
    .flatMap((line, row) => [...(line.split("|")[1] ?? "").matchAll(/`src\/(\w+)`/g)].map(([, name]) => [name, row])),
);

it("lists every folder of src in the manual", () => {
  const folders = readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect([...rows.keys()].sort()).toEqual(folders.map(({ name }) => name).sort());
});

const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
const textOf = (file: string) => readFileSync(join(source, file), "utf8");
const imports = files.flatMap((file) =>
  [...textOf(file).matchAll(/(?:from |import\(?\s*)"(\.[^"]+)"/g)].map(([, path]) => ({
    file,
    imported: join(dirname(file), path).replace(/\.js$/, ".ts"),
  })),
);

it("imports only from the folders that the manual lists above", () => {
  // The two entry points lie in no folder. What plug-ins may use stands just above them.
  const rowOf = (file: string) =>
    ({ "plugin.ts": rows.get("plugins") - 0.5, "index.ts": Number.POSITIVE_INFINITY })[file] ??
    rows.get(folderOf(file));
  const crossings = imports.filter(({ file, imported }) => folderOf(imported) !== folderOf(file));
  expect(crossings.length).toBeGreaterThan(0);
  expect(crossings.filter(({ file, imported }) => !(rowOf(imported) < rowOf(file)))).toEqual([]);
});

const LIST = "plugins/index.ts";
const pluginOf = (file: string) => /^plugins\/([^/]+)\//.exec(file)?.[1];

it("lets a shipped plug-in import only its own folder and what the package exports to strangers", () => {
  const exported = ["plugin.ts", "replay/sqlite/index.ts"];
  const leaving = imports.filter(({ file, imported }) => pluginOf(file) && pluginOf(imported) !== pluginOf(file));
  expect(leaving.length).toBeGreaterThan(0);
  expect(leaving.filter(({ imported }) => !exported.includes(imported))).toEqual([]);
});

it("names the shipped plug-ins in one list, and nowhere else", () => {
  const entering = imports.filter(({ file, imported }) => pluginOf(imported) && !pluginOf(file));
  expect([...new Set(entering.map(({ file }) => file))]).toEqual([LIST]);
  const others = files.filter((file) => folderOf(file) !== "plugins");
  expect(others.filter((file) => /bfcl|agentdojo|tau2?-bench|appworld/i.test(textOf(file)))).toEqual([]);
});

it("has no cycle of imports, even of types", () => {
  const done = new Set<string>();
  const cycles: string[] = [];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (done.has(file)) return;
    done.add(file);
    for (const { imported } of imports.filter((each) => each.file === file)) visit(imported, [...path, file]);
  };
  for (const file of files) visit(file, []);
  expect(cycles).toEqual([]);
});
