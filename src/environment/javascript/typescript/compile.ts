/** Turns TypeScript files into ES modules one by one, so that each keeps its own identity, URL and order. */

import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, build, type Plugin, stop } from "esbuild";
import { setupFault } from "../faults.js";
import { isTypeScript } from "./is-typescript.js";

/** JavaScript by the URL of its TypeScript file. */
export type Compiled = Map<string, string>;

const ASKED_AGAIN = Symbol("asked again");
const REQUIRE = 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);';

/** Resolves the project's own imports as TypeScript does (no extension, `.js` for `.ts`, `paths`), and leaves the rest to Node. */
function linkSeparately(found: (path: string) => void): Plugin {
  return {
    name: "link-separately",
    setup(esbuild) {
      esbuild.onResolve({ filter: /./ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (kind === "entry-point" || pluginData === ASKED_AGAIN) return undefined;
        const resolved = await esbuild.resolve(path, { kind, importer, resolveDir, pluginData: ASKED_AGAIN });
        const isOwn = resolved.path.startsWith("/") && !resolved.path.includes("/node_modules/");
        if (!isOwn && !(resolved.path && path.startsWith("."))) return { path, external: true };
        if (kind === "require-call")
          return isTypeScript(resolved.path) ? undefined : { path: resolved.path, external: true };
        if (isTypeScript(resolved.path)) found(resolved.path);
        return { path: pathToFileURL(resolved.path).href, external: true };
      });
    },
  };
}

/** `found` is told of each TypeScript file that this one imports. */
export async function compile(file: string, found: (path: string) => void = () => undefined): Promise<string> {
  try {
    const { outputFiles } = await build({
      entryPoints: [file],
      absWorkingDir: dirname(file),
      outdir: dirname(file),
      write: false,
      bundle: true,
      treeShaking: false,
      platform: "node",
      format: "esm",
      target: `node${process.versions.node}`,
      sourcemap: "inline",
      sourcesContent: false,
      banner: { js: REQUIRE },
      define: { __filename: JSON.stringify(file), __dirname: JSON.stringify(dirname(file)) },
      logLevel: "silent",
      plugins: [linkSeparately(found)],
    });
    return outputFiles.map((output) => output.text).join("");
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    throw setupFault(`${file}:${first.location?.line ?? 1}`, `${first.text}. Mend it until TypeScript can compile it.`);
  }
}

/** Compiles `entry` and every TypeScript file that it names, once for all attempts. */
export async function compileAll(entry: string): Promise<Compiled> {
  const compiled: Compiled = new Map();
  const files = new Set([realpathSync(entry)]);
  try {
    for (const file of files) compiled.set(pathToFileURL(file).href, await compile(file, (path) => files.add(path)));
  } finally {
    await stop();
  }
  return compiled;
}
