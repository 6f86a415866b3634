import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import { javascriptSpec } from "../javascript/spec.js";
import { ancestors, entriesOf, projectRoot, realPath, visiblePart } from "./project.js";

/** What Node and TypeScript look for in each folder above a module. */
const LOOKED_UP = /^(?:node_modules|package\.json|tsconfig.*\.json)$/;

/** Where the packages in a node_modules folder really lie, if elsewhere: workspaces, `npm link`, `file:` dependencies. */
function linkedPackages(nodeModules: string): string[] {
  const inside = (folder: string) => entriesOf(folder).map((name) => join(folder, name));
  const home = `${realPath(nodeModules)}/`;
  return inside(nodeModules)
    .filter((path) => !basename(path).startsWith("."))
    .flatMap((path) => (basename(path).startsWith("@") ? inside(path) : [path]))
    .map(realPath)
    .filter((path) => !path.startsWith(home) && existsSync(path));
}

/** `root`, and everything that an import from it can reach. */
function importable(root: string): string[] {
  const packages = new Set([root]);
  const lookedUp = new Set<string>();
  for (const folder of packages) {
    for (const above of ancestors(folder)) {
      for (const path of entriesOf(above)
        .filter((name) => LOOKED_UP.test(name))
        .map((name) => join(above, name))) {
        if (lookedUp.has(path)) continue;
        lookedUp.add(path).add(realPath(path));
        if (basename(path) === "node_modules") for (const linked of linkedPackages(path)) packages.add(linked);
      }
    }
  }
  return [...packages, ...lookedUp];
}

export function nodeProjectSpec(file: string): { root: string; spec: EnvironmentSpec } {
  const root = projectRoot(dirname(file), ["package.json"]);
  return { root, spec: javascriptSpec(file, { readable: [file, ...importable(root).flatMap(visiblePart)] }) };
}
