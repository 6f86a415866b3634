/** What users may rely on, one item a line: exports, commands and flags, exit codes and the fields of `--json`. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { buildProgram } from "../../src/cli/program.js";
import { EXIT } from "../../src/terminal/exit.js";
import { projectRoot } from "../helpers/files.js";
import { jsonFields } from "./json-fields.js";

export const INTERFACE_FILE = join(import.meta.dirname, "interface.txt");

function* exported(): Generator<string> {
  const { exports } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
  for (const [entry, { types }] of Object.entries(exports)) {
    if (!types) continue;
    for (const [, names] of readFileSync(join(projectRoot, types), "utf8").matchAll(
      /^export (?:type )?\{([^}]*)\}/gm,
    )) {
      for (const [name] of names.matchAll(/\w+(?=\s*(,|$))/g)) yield `export ${join("samerun", entry)} ${name}`;
    }
  }
}

function* flagsOf(command: Command, path: string): Generator<string> {
  yield `command ${path}`;
  for (const { long, required, argChoices = [] } of command.options) {
    yield `flag ${path} ${long}${required ? " VALUE" : ""}`;
    for (const choice of argChoices) yield `flag ${path} ${long} ${choice}`;
  }
  for (const each of command.commands) yield* flagsOf(each, `${path} ${each.name()}`);
}

export async function publicInterface(): Promise<string[]> {
  const codes = Object.entries(EXIT).map(([name, code]) => `exit ${code} ${name}`);
  return [
    ...new Set([...exported(), ...flagsOf(await buildProgram(), "samerun"), ...codes, ...(await jsonFields())]),
  ].sort();
}
