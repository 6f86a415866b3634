import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { StoredAudit, storeDamage } from "../core/store/stored-audit.js";
import { codeOf, InputError, messageOf } from "../support/errors.js";
import { sha256, sha256OfFile } from "../support/hash.js";

export interface Problem {
  kind: "evidence" | "input" | "source";
  path: string;
  problem: string;
}

export interface Verification {
  inputs: number;
  sources: number;
  problems: Problem[];
}

/** As Python's `os.walk` finds them: a link to a folder is not followed. */
function* filesUnder(folder: string, prefix = ""): Generator<string> {
  for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
    const path = join(prefix, entry.name);
    if (entry.name.startsWith(".")) continue;
    if (!statSync(join(folder, path)).isDirectory()) yield path;
    else if (entry.isDirectory() && entry.name !== "__pycache__") yield* filesUnder(folder, path);
  }
}

/** The hash of an installed package's folder, as the Python host takes it. */
export async function sha256OfFolder(folder: string): Promise<string> {
  // Python sorts by code point, which is the order of UTF-8 and not of UTF-16.
  const paths = [...filesUnder(folder)].sort((left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right)));
  let lines = "";
  for (const path of paths) lines += `${await sha256OfFile(join(folder, path))}  ${path}\n`;
  return sha256(lines);
}

async function problemWith(path: string, hash: string): Promise<string | undefined> {
  try {
    const stats = statSync(path);
    if (!stats.isDirectory() && !stats.isFile()) return "is no longer a regular file";
    return (await (stats.isDirectory() ? sha256OfFolder : sha256OfFile)(path)) === hash ? undefined : "has changed";
  } catch (error) {
    return codeOf(error) === "ENOENT" ? "is missing" : `cannot be read (${codeOf(error) ?? messageOf(error)})`;
  }
}

function recordedFiles(reference: string) {
  const audit = StoredAudit.open(reference);
  try {
    const sources = audit.runtimes().flatMap((runtime) => Object.entries(runtime.sources));
    const distinct = new Map(sources.map(([path, hash]) => [`${hash} ${path}`, { path, hash }]));
    return { input: audit.inputs(), source: [...distinct.values()] };
  } finally {
    audit.close();
  }
}

/** Checks the evidence, the inputs and the environment's source against the hashes that the audit recorded. */
export async function verifyAudit(reference: string): Promise<Verification> {
  const problems = storeDamage(reference).map((problem): Problem => ({ kind: "evidence", path: reference, problem }));
  let files: ReturnType<typeof recordedFiles> = { input: [], source: [] };
  try {
    files = recordedFiles(reference);
  } catch (error) {
    // Damage may have reached the list of files itself.
    if (problems.length === 0 || !(error instanceof InputError)) throw error;
  }
  for (const kind of ["input", "source"] as const) {
    for (const { path, hash } of files[kind]) {
      const problem = await problemWith(path, hash);
      if (problem) problems.push({ kind, path, problem });
    }
  }
  return { inputs: files.input.length, sources: files.source.length, problems };
}
