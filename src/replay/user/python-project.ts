import { existsSync, readFileSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import { InputError } from "../../support/errors.js";
import { findInterpreter, type Interpreter, pythonSpec } from "../python/spec.js";
import { ancestors, entriesOf, isShared, projectRoot, realPath, visiblePart } from "./project.js";

const MARKERS = ["pyproject.toml", "setup.py", "setup.cfg", ".venv"];
const editableInstall = z.object({ url: z.string(), dir_info: z.object({ editable: z.literal(true) }) });

function pythonOf(virtualenv: string, remedy: string): string {
  const python = join(virtualenv, "bin/python");
  if (existsSync(python)) return python;
  throw new InputError(`the virtualenv ${virtualenv} has no working bin/python. ${remedy}, or use --python.`);
}

/** The active virtualenv's, else that of the nearest `.venv` between the file and its project's root. */
function defaultPython(file: string, root: string): string | undefined {
  const active = process.env.VIRTUAL_ENV;
  if (active) return pythonOf(resolve(active), "Unset VIRTUAL_ENV");
  const folders = ancestors(dirname(file));
  const nearest = folders
    .slice(0, folders.indexOf(root) + 1)
    .map((folder) => join(folder, ".venv"))
    .find((folder) => existsSync(folder));
  return nearest && pythonOf(nearest, "Create it again");
}

function editableProject(metadataFolder: string): string[] {
  try {
    const record = JSON.parse(readFileSync(join(metadataFolder, "direct_url.json"), "utf8"));
    return [fileURLToPath(editableInstall.parse(record).url)];
  } catch {
    // Only a package installed from a folder has this record.
    return [];
  }
}

/** Not all of them are on sys.path: setuptools reaches some through an import hook. */
function editableProjects({ folders }: Interpreter): string[] {
  return folders.flatMap((folder) =>
    entriesOf(folder)
      .filter((name) => name.endsWith(".dist-info"))
      .flatMap((name) => editableProject(join(folder, name))),
  );
}

/** `pip install --user` puts packages under the home folder, and an attempt has another home. */
function userSiteVariables({ folders }: Interpreter): Record<string, string> {
  const site = folders.find((folder) =>
    /\/(?:\.local|Library\/Python\/[\d.]+)\/lib\/python[\d.]*\/site-packages$/.test(folder),
  );
  return site ? { PYTHONUSERBASE: resolve(site, "../../..") } : {};
}

export async function pythonProjectSpec(
  file: string,
  python?: string,
): Promise<{ root: string; spec: EnvironmentSpec }> {
  const folders = ancestors(dirname(file));
  const outsidePackages = folders.find((folder) => !existsSync(join(folder, "__init__.py"))) ?? dirname(file);
  const root = projectRoot(outsidePackages, MARKERS);
  const interpreter = await findInterpreter(python ?? defaultPython(file, root));
  const pythonPath = (process.env.PYTHONPATH ?? "").split(delimiter).filter(Boolean).map(realPath);
  const spec = pythonSpec(interpreter, {
    name: basename(file),
    file,
    importPaths: [...pythonPath, root, ...(isShared(root) ? [] : [join(root, "src")])].filter((folder) =>
      existsSync(folder),
    ),
    readable: editableProjects(interpreter),
    variables: userSiteVariables(interpreter),
    needsSandbox: true,
  });
  return { root, spec: { ...spec, readable: spec.readable.flatMap(visiblePart) } };
}
