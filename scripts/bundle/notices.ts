import { readdirSync, readFileSync } from "node:fs";
import type { Metafile } from "esbuild";
import { groupBy } from "../../src/support/group-by.js";
import { packagePath } from "../../src/support/package.js";

/** A package without a licence file has the text at the end of its README. */
function licenceOf(folder: string): string {
  const names = readdirSync(packagePath(folder));
  const read = (pattern: RegExp) => {
    const file = names.find((name) => pattern.test(name));
    return file && readFileSync(packagePath(folder, file), "utf8");
  };
  const text = read(/^licen[cs]e/i) ?? /^Copyright.*Permission is hereby granted.*/ms.exec(read(/^readme/i) ?? "")?.[0];
  if (!text) throw new Error(`${folder} is bundled, but has no licence to go with it`);
  return text.trim();
}

/** A comment with the licences of the libraries that a bundle holds. */
export function notices({ outputs }: Metafile): string {
  const files = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(files.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const licences = [...groupBy([...folders].sort(), licenceOf)].map(([licence, sharing]) => {
    return `${sharing.map((folder) => folder.split("node_modules/").at(-1)).join(", ")}:\n\n${licence}`;
  });
  // A browser turns CRLF into LF before it checks a script's hash.
  return `/*! This script includes these libraries.\n\n${licences.join("\n\n").replaceAll("\r", "")}\n*/\n`;
}
