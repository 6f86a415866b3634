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

it("imports only from the folders that the manual lists above", () => {
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => /\/.*\.ts$/.test(file));
  const crossings = files.flatMap((file) =>
    [...readFileSync(join(source, file), "utf8").matchAll(/(?:from |import\(?\s*)"(\.[^"]+)"/g)]
      .map(([, path]) => ({ file, imported: join(dirname(file), path) }))
      .filter(({ imported }) => folderOf(imported) !== folderOf(file)),
  );
  expect(crossings.length).toBeGreaterThan(0);
  const isAbove = ({ file, imported }) => rows.get(folderOf(imported)) < rows.get(folderOf(file));
  expect(crossings.filter((crossing) => !isAbove(crossing))).toEqual([]);
});
