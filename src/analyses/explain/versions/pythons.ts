/** The other Python versions on this machine. */
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { Environments } from "../../../audit/environments.js";
import type { EnvironmentOptions, EnvironmentSpec } from "../../../core/environment/spec.js";
import { findInterpreter } from "../../../replay/python/spec.js";
import { entriesOf } from "../../../replay/user/project.js";
import type { History, Version } from "./history.js";

function candidates(): string[] {
  const { PATH = "", PYENV_ROOT = join(homedir(), ".pyenv"), UV_PYTHON_INSTALL_DIR } = process.env;
  const managed = [join(PYENV_ROOT, "versions"), UV_PYTHON_INSTALL_DIR ?? join(homedir(), ".local/share/uv/python")];
  const folders = [
    ...managed.flatMap((root) => entriesOf(root).map((name) => join(root, name, "bin"))),
    ...PATH.split(delimiter),
  ];
  return folders.flatMap((folder) =>
    entriesOf(folder).flatMap((name) => (/^python3\.\d+$/.test(name) ? [join(folder, name)] : [])),
  );
}

/** One interpreter for each minor version. */
export async function pythonHistory(spec: EnvironmentSpec, options: EnvironmentOptions): Promise<History> {
  const own = await findInterpreter(spec.command[0]);
  const byMinor = new Map([[own.version[1], own]]);
  for (const path of candidates()) {
    if (byMinor.has(Number(path.split(".").at(-1)))) continue;
    // Too old, or a version manager's shim for one that is not active.
    const found = await findInterpreter(path).catch(() => undefined);
    if (found && !byMinor.has(found.version[1])) byMinor.set(found.version[1], found);
  }
  const interpreters = [...byMinor.values()].sort((one, other) => one.version[1] - other.version[1]);
  const versions = interpreters.map(({ executable, version }): Version => {
    const environments = new Environments({ ...options, python: executable });
    const remedy = `Audit with --python ${executable}.`;
    return { label: `Python ${version.join(".")}`, remedy, resolve: (trace) => environments.specFor(trace) };
  });
  return { cause: "dependency-version", versions, current: interpreters.indexOf(own), mostTries: 16 };
}
