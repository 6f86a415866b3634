/** The changed source lines that no log ran. A check says nothing about them. */
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { parsePatch } from "diff";
import { z } from "zod";
import type { JsonText } from "../../core/trace/json.js";
import { compareText } from "../../support/text.js";
import type { Repository } from "../git/repository.js";
import type { UnrunLines } from "./result.js";

const LANGUAGES = [/\.py$/, /\.[cm]?[jt]sx?$/];
const PLAIN_DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames"];

const linesByPath = z.record(z.string(), z.object({ ran: z.array(z.int()), missed: z.array(z.int()) }));

export class Coverage {
  private readonly files = new Map<string, { ran: Set<number>; missed: Set<number> }>();

  /** Takes a host's answer to the inspection `lines`. */
  add(json: JsonText | undefined): void {
    for (const [path, { ran, missed }] of Object.entries(linesByPath.parse(JSON.parse(json ?? "{}")))) {
      const file = this.files.get(path) ?? { ran: new Set(), missed: new Set() };
      this.files.set(path, file);
      for (const line of ran) file.ran.add(line);
      for (const line of missed) file.missed.add(line);
    }
  }

  /** Undefined if no host could tell, as for an MCP server. */
  async unrunSince(repository: Repository, commit: string): Promise<UnrunLines[] | undefined> {
    if (this.files.size === 0) return undefined;
    const loaded = [...this.files.keys()].map((path) => relative(repository.top, path));
    const languages = LANGUAGES.filter((language) => loaded.some((file) => language.test(file)));
    const namesFrom = async (...args: string[]) => (await repository.git(args)).split("\0");
    const untracked = await namesFrom("ls-files", "-z", "--others", "--exclude-standard");
    const edited = await namesFrom(...PLAIN_DIFF, "-z", "--name-only", commit, "--");
    const changed = [...edited, ...untracked.filter((file) => loaded.includes(file))].filter(
      (file) => languages.some((language) => language.test(file)) && existsSync(join(repository.top, file)),
    );
    const unrun: UnrunLines[] = [];
    for (const file of changed.sort(compareText)) {
      const seen = this.files.get(join(repository.top, file));
      const missed = [...(seen?.missed ?? [])].filter((line) => !seen?.ran.has(line)).sort((one, other) => one - other);
      const isChanged =
        untracked.includes(file) || missed.length === 0 ? () => true : await changesIn(repository, commit, file);
      const lines = missed.filter(isChanged);
      if (!seen || lines.length > 0) unrun.push({ file, lines, unloaded: !seen });
    }
    return unrun.sort((one, other) => Number(one.unloaded) - Number(other.unloaded));
  }
}

/** Where lines were only taken out, those on either side stand for them. */
async function changesIn(repository: Repository, commit: string, file: string): Promise<(line: number) => boolean> {
  const patch = await repository.git(["--literal-pathspecs", ...PLAIN_DIFF, "--unified=0", commit, "--", file]);
  const hunks = parsePatch(`${patch}\n`).flatMap((each) => each.hunks);
  return (line) =>
    hunks.some(({ newStart, newLines }) =>
      newLines === 0 ? line === newStart - 1 || line === newStart : line >= newStart && line < newStart + newLines,
    );
}
