/** Turns TypeScript files into JavaScript one by one, so that each keeps its own identity, path and order. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, type BuildOptions, build, type CommonOptions, type Plugin, stop } from "esbuild";
import { setupFault } from "../faults.js";
import { isTypeScript } from "./is-typescript.js";

type Format = "esm" | "cjs";

export interface Compiled {
  format: Format;
  /** JavaScript by the path of its TypeScript file. */
  modules: Map<string, string>;
}

const ASKED_AGAIN = Symbol("asked again");
const REQUIRE = 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);';

/** Each format also gets the other's names for the file's own place. */
export function optionsFor(file: string, format: Format): CommonOptions {
  const [filename, folder] = [JSON.stringify(file), JSON.stringify(dirname(file))];
  const url = JSON.stringify(pathToFileURL(file));
  return {
    format,
    platform: "node",
    target: `node${process.versions.node}`,
    supported: { "dynamic-import": format === "esm" },
    // An error's class often names itself in the output.
    keepNames: true,
    treeShaking: false,
    sourcemap: "inline",
    sourcesContent: false,
    logLevel: "silent",
    define:
      format === "esm"
        ? { __filename: filename, __dirname: folder }
        : { "import.meta.filename": filename, "import.meta.dirname": folder, "import.meta.url": url },
  };
}

function canRequire(specifier: string, importer: string): boolean {
  try {
    return Boolean(createRequire(importer).resolve(specifier));
  } catch {
    return false;
  }
}

/** Resolves the project's own imports as TypeScript does (no extension, `.js` for `.ts`, `paths`), and leaves the rest to Node. */
function linkSeparately(format: Format, found: (path: string) => void): Plugin {
  return {
    name: "link-separately",
    setup(esbuild) {
      esbuild.onResolve({ filter: /./ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (kind === "entry-point" || pluginData === ASKED_AGAIN) return undefined;
        const { path: target } = await esbuild.resolve(path, { kind, importer, resolveDir, pluginData: ASKED_AGAIN });
        const isPackage = target.includes("/node_modules/") && !path.startsWith(".");
        const nodeFindsIt = isPackage && (format === "esm" || canRequire(path, importer));
        if (!target.startsWith("/") || nodeFindsIt) return { path, external: true };
        if (isTypeScript(target)) found(target);
        const isRequired = format === "cjs" || kind.startsWith("require");
        // An ES module cannot require one of ours, so that one is copied in.
        if (format === "esm" && kind === "require-call" && isTypeScript(target)) return undefined;
        return { path: isRequired ? target : pathToFileURL(target).href, external: true };
      });
    },
  };
}

/** `found` is told of each TypeScript file that this one imports. */
export async function compile(file: string, format: Format, found: (path: string) => void = () => {}): Promise<string> {
  const options = {
    ...optionsFor(file, format),
    entryPoints: [file],
    absWorkingDir: dirname(file),
    outdir: dirname(file),
    write: false,
    bundle: true,
    banner: { js: format === "esm" ? REQUIRE : '"use strict";' },
    plugins: [linkSeparately(format, found)],
  } satisfies BuildOptions;
  try {
    return (await build(options)).outputFiles.map((output) => output.text).join("");
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    throw setupFault(`${file}:${first.location?.line ?? 1}`, `${first.text}. Mend it until TypeScript can compile it.`);
  }
}

/** Whether TypeScript itself would give CommonJS. A file outside any package is taken for an ES module. */
function isCommonJs(file: string): boolean {
  if (/\.[cm]ts$/.test(file)) return file.endsWith(".cts");
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    const manifest = join(folder, "package.json");
    if (existsSync(manifest)) return !/"type"\s*:\s*"module"/.test(readFileSync(manifest, "utf8"));
  }
  return false;
}

async function compileAs(format: Format, entries: string[]): Promise<Compiled> {
  const modules = new Map<string, string>();
  const files = new Set(entries);
  for (const file of files) modules.set(file, await compile(file, format, (path) => files.add(path)));
  return { format, modules };
}

/** Compiles `file`, the `others` and every TypeScript file that they name, once for all attempts. */
export async function compileAll(file: string, others: string[] = []): Promise<Compiled> {
  const entry = realpathSync(file);
  const entries = [entry, ...others];
  try {
    // CommonJS has no `await` at the top level.
    const asCommonJs = isCommonJs(entry) ? await compileAs("cjs", entries).catch(() => undefined) : undefined;
    return asCommonJs ?? (await compileAs("esm", entries));
  } finally {
    await stop();
  }
}
