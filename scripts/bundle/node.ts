/** Node takes about a millisecond to find, read and link a module, and a command would load five hundred. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type BuildOptions, build, type Plugin, transform } from "esbuild";
import { packagePath } from "../../src/support/package.js";
import { notices } from "./notices.js";

const SRC = packagePath("src");
const DIST = packagePath("dist");

/** The libraries that most commands load. The others are loaded only where needed, from their own packages. */
const BUNDLED = new Set([
  "cli-progress",
  "cli-table3",
  "commander",
  "diff",
  "fast-json-stable-stringify",
  "fzstd",
  "lru-cache",
  "p-limit",
  "picocolors",
  "picomatch",
  "proper-lockfile",
  "seedrandom",
  "shell-quote",
  "zod",
]);

/** Leaves the other libraries out, and gives each of our modules the URL that tsc's copy of it has. */
function ownModules(folder: string): Plugin {
  return {
    name: "own-modules",
    setup(esbuild) {
      esbuild.onResolve({ filter: /^[^./]/ }, ({ path, importer }) =>
        importer.startsWith(SRC) && !BUNDLED.has(path.split("/")[0] ?? "") ? { external: true } : undefined,
      );
      esbuild.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        // esbuild leaves out the unused four fifths of zod only if it is imported in this form.
        const source = readFileSync(path, "utf8").replace('import { z } from "zod"', 'import * as z from "zod"');
        if (!source.includes("import.meta.url")) return { contents: source, loader: "ts" };
        const { code } = await transform(source, { loader: "ts", define: { "import.meta.url": "moduleUrl" } });
        const built = relative(folder, join(DIST, relative(SRC, path))).replace(/ts$/, "js");
        return { contents: `const moduleUrl = new URL(${JSON.stringify(built)}, import.meta.url).href;\n${code}` };
      });
    },
  };
}

const SHARED = {
  absWorkingDir: packagePath(),
  bundle: true,
  platform: "node",
  target: "node20.19",
  legalComments: "none",
  metafile: true,
} satisfies BuildOptions;

/** The command, the library and the plug-ins' API share their chunks, and so one copy of each class and limit. */
export async function bundleEntryPoints(): Promise<void> {
  const outdir = join(DIST, "bundle");
  const entries = { main: "cli/main", index: "index", plugin: "plugin" };
  rmSync(outdir, { recursive: true, force: true });
  const { metafile } = await build({
    ...SHARED,
    entryPoints: Object.entries(entries).map(([out, entry]) => ({ out, in: join(SRC, `${entry}.ts`) })),
    outdir,
    format: "esm",
    splitting: true,
    // The CommonJS libraries require Node's modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    plugins: [ownModules(outdir)],
  });
  writeFileSync(join(outdir, "LICENSES.txt"), notices(metafile));
  for (const [name, entry] of Object.entries(entries)) {
    const file = join(DIST, `${entry}.js`);
    const bundled = `./${relative(dirname(file), outdir)}/${name}.js`;
    writeFileSync(
      file,
      name === "main" ? `#!/usr/bin/env node\nimport "${bundled}";\n` : `export * from "${bundled}";\n`,
    );
  }
}

/** What each JavaScript attempt's new thread loads, as one CommonJS file, which Node starts fastest. */
export async function bundleWorker(): Promise<void> {
  const outfile = join(DIST, "replay/javascript/worker.cjs");
  const { metafile, outputFiles } = await build({
    ...SHARED,
    entryPoints: [join(SRC, "replay/javascript/worker.ts")],
    outfile,
    format: "cjs",
    write: false,
    define: { "import.meta.url": "bundleUrl" },
    banner: { js: '"use strict";\nconst bundleUrl = require("node:url").pathToFileURL(__filename);' },
    plugins: [ownModules(dirname(outfile))],
  });
  writeFileSync(outfile, outputFiles.map(({ text }) => text).join("") + notices(metafile));
}
