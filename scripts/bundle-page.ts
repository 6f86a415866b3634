/** Bundles the script and the style of report.html into dist, with the licences of the libraries in the script. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { groupBy } from "../src/support/group-by.js";
import { packagePath } from "../src/support/package.js";

const SOURCE = packagePath("src/report/browser");
const TARGET = packagePath("dist/report/html");

function licenceOf(folder: string): string {
  const file = readdirSync(packagePath(folder)).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} is bundled into the page, but has no licence file to go with it`);
  return readFileSync(packagePath(folder, file), "utf8").trim();
}

/** Every report is a copy of these libraries, so the notices stand in the script itself. */
function notices(bundledFiles: string[]): string {
  const folders = new Set(bundledFiles.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const licences = [...groupBy([...folders].sort(), licenceOf)].map(([licence, sharing]) => {
    return `${sharing.map((folder) => folder.split("node_modules/").at(-1)).join(", ")}:\n\n${licence}`;
  });
  // A browser turns CRLF into LF before it checks the script's hash.
  return `/*! This script includes these libraries.\n\n${licences.join("\n\n").replaceAll("\r", "")}\n*/\n`;
}

const { outputFiles, metafile } = await build({
  absWorkingDir: packagePath(),
  entryPoints: [join(SOURCE, "main.ts")],
  bundle: true,
  minify: true,
  target: "es2022",
  metafile: true,
  write: false,
});
const bundledFiles = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
mkdirSync(TARGET, { recursive: true });
writeFileSync(join(TARGET, "bundle.js"), notices(bundledFiles) + outputFiles.map(({ text }) => text).join(""));
copyFileSync(join(SOURCE, "page.css"), join(TARGET, "bundle.css"));
