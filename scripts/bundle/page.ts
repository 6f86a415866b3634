import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { packagePath } from "../../src/support/package.js";
import { notices } from "./notices.js";

const SOURCE = packagePath("src/report/browser");
const TARGET = packagePath("dist/report/html");

/** The script and the style of report.html. Every report is a copy of the libraries, so their notices stand in the script. */
export async function bundlePage(): Promise<void> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: packagePath(),
    entryPoints: [join(SOURCE, "main.ts")],
    bundle: true,
    minify: true,
    target: "es2022",
    metafile: true,
    write: false,
  });
  mkdirSync(TARGET, { recursive: true });
  writeFileSync(join(TARGET, "bundle.js"), notices(metafile) + outputFiles.map(({ text }) => text).join(""));
  copyFileSync(join(SOURCE, "page.css"), join(TARGET, "bundle.css"));
}
