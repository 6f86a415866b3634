import { existsSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { STORE_FILE } from "../core/store/stored-audit.js";
import { codeOf, InputError } from "../support/errors.js";
import { compareText } from "../support/text.js";

const NEVER_ARCHIVES =
  /^(\..*|node_modules|__MACOSX|(licen[cs]e|copying|notice|readme|provenance)(\.(md|txt|rst))?|samerun(-baseline)?\.json)$/i;
const OUR_OUTPUT = /^(evidence\.sqlite(-journal|\.sha256)?|AUDIT\.md|audit\.json|report\.html)$/;

export type Found = { source: string; named: boolean; problem?: string } | { skipped: true };

/** The files under `paths`, in order of name, each once however many links lead to it. */
export function* walk(paths: readonly string[]): Generator<Found> {
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined) throw new InputError(`${missing}: no such file or folder. Check the path.`);
  const seen = new Set<string>();

  function* visit(source: string, named: boolean): Generator<Found> {
    let stats: Stats;
    let names: string[] = [];
    try {
      const real = realpathSync.native(source);
      if (seen.has(real)) return;
      seen.add(real);
      stats = statSync(real);
      if (stats.isDirectory()) names = readdirSync(real).sort(compareText);
    } catch (error) {
      const dangling = codeOf(error) === "ENOENT" || codeOf(error) === "ELOOP";
      const problem = dangling ? "it is a link that leads nowhere" : `it cannot be opened (${codeOf(error)})`;
      yield dangling && !named && !/\.(json|ndjson|gz|eval|traj)/i.test(source)
        ? { skipped: true }
        : { source, named, problem };
      return;
    }
    if (stats.isFile()) yield { source, named };
    else if (!stats.isDirectory()) {
      yield named ? { source, named, problem: "it is not a regular file; save it as one" } : { skipped: true };
    }
    const isOutput = names.includes(STORE_FILE);
    if (isOutput && !named) {
      yield { skipped: true };
      return;
    }
    for (const name of names) {
      if (NEVER_ARCHIVES.test(name) || (isOutput && OUR_OUTPUT.test(name))) yield { skipped: true };
      else yield* visit(join(source, name), false);
    }
  }

  for (const path of paths) yield* visit(path, true);
}
