/** What users may rely on, one item a line: exports, commands and flags, exit codes and the fields of `--json`. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { EXIT } from "../../src/cli/exit-codes.js";
import { buildProgram } from "../../src/cli/program.js";
import { samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

export const INTERFACE_FILE = join(import.meta.dirname, "interface.txt");

/** A copy of the files of one format version. The originals are never changed or made again. */
export function frozen(version: number): string {
  const copy = tempFolder();
  cpSync(join(import.meta.dirname, "frozen", String(version)), copy, { recursive: true });
  return copy;
}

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

function* fieldsOf(value: unknown, path: string): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* fieldsOf(item, `${path}[]`);
  else if (typeof value !== "object") yield `${path}: ${typeof value}`;
  else if (value) for (const [key, member] of Object.entries(value)) yield* fieldsOf(member, `${path}.${key}`);
}

const JSON_COMMANDS = [
  ["audit", "trace.jsonl", "--control", "N", "--no-sandbox"],
  ["admit", "audit", "--contract", "output"],
  ["show", "audit", "other-receipt"],
  ["compare", "evidence", "audit"],
  ["verify", "audit"],
  ["explain", "audit", "other-receipt"],
  ["probe", "probe.json", "trace.jsonl", "--repeat", "1", "--out", "probed", "--no-sandbox"],
  ["import", "trace.jsonl"],
];

export async function publicInterface(): Promise<string[]> {
  const cwd = frozen(1);
  const codes = Object.entries(EXIT).map(([name, code]) => `exit ${code} ${name}`);
  const lines = [...exported(), ...flagsOf(buildProgram(), "samerun"), ...codes];
  for (const args of JSON_COMMANDS) {
    const { stdout, stderr } = await samerun([...args, "--json"], { cwd });
    if (!stdout) throw new Error(`samerun ${args.join(" ")} printed no JSON:\n${stderr}`);
    lines.push(...fieldsOf(JSON.parse(stdout), `json ${args[0]} `));
  }
  return [...new Set(lines)].sort();
}
