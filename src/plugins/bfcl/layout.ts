/** Where BFCL puts its files: `result/<model>/[multi_turn/]BFCL_v4_<category>_result.json`, and likewise `score/`. */
import { readdir } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import type { ArchiveFile } from "../../plugin.js";

const GROUP_FOLDER = "multi_turn";
/** A model's name may have a slash, and so take two folders. */
const MODEL_LEVELS = 2;

function isGrouped(path: string): boolean {
  return basename(dirname(path)).toLowerCase() === GROUP_FOLDER;
}

function modelFolder(path: string): string {
  return isGrouped(path) ? dirname(dirname(path)) : dirname(path);
}

/** The model's folder in parts, and which of them is the result folder, if one is. */
function partsOf(path: string): { parts: string[]; root: number | undefined } {
  const parts = modelFolder(path).split(sep);
  const above = Array.from({ length: MODEL_LEVELS }, (_, level) => parts.length - 2 - level);
  return { parts, root: above.find((index) => /result/i.test(parts[index] ?? "")) };
}

/** The file's folder and its name, and whether the layout shows that to be a model's name. */
export function modelOf(path: string): { name: string; folder: string; certain: boolean } {
  const folder = modelFolder(path);
  return { name: basename(folder), folder, certain: isGrouped(path) || partsOf(path).root !== undefined };
}

function scoreFolders(path: string): string[] {
  const { parts, root } = partsOf(path);
  if (root === undefined) return [dirname(path)];
  const renamings: [RegExp, string][] = [
    [/result/i, "score"],
    [/results/i, "score"],
    [/results?/i, "scores"],
    [/result/i, "eval"],
  ];
  const folders = renamings.map(([from, to]) => parts.with(root, (parts[root] ?? "").replace(from, to)).join(sep));
  const levels = isGrouped(path) ? [GROUP_FOLDER, ""] : ["", GROUP_FOLDER];
  return [dirname(path), ...new Set(folders.flatMap((folder) => levels.map((level) => join(folder, level))))];
}

/** The path of a result file's scores, if they are beside it or in the matching score folder. */
export async function findScoreFile(file: ArchiveFile): Promise<string | undefined> {
  const wanted = file.name.replace(/result(?=\.jsonl?$)/, "score");
  if (wanted === file.name) return undefined;
  for (const folder of scoreFolders(file.path)) {
    const names = await readdir(folder).catch(() => []);
    const found = names.sort().find((name) => name.toLowerCase().replace(/\.gz$/, "") === wanted);
    if (found) return join(folder, found);
  }
  return undefined;
}
