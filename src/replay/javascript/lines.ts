/** Finds which lines of the environment's own source have run, for `check --against`. */
import type { Profiler } from "node:inspector";
import { Session } from "node:inspector/promises";
import { fileURLToPath, fs, Module } from "./builtins.js";
import type { Compiled } from "./typescript/compile.js";

const NO_CODE = /^\s*(?:$|\/\/|\/\*|\*|[)\]};,\s]+$)/;

interface Lines {
  ran: number[];
  missed: number[];
}

/** A line counts as run if its first word did. */
function linesOf({ url, functions }: Profiler.ScriptCoverage, source: string, isCompiled: boolean): Lines {
  const innermostFirst = functions
    .flatMap(({ ranges }) => ranges)
    .sort((one, other) => one.endOffset - one.startOffset - (other.endOffset - other.startOffset));
  const map = isCompiled ? Module.findSourceMap(url) : undefined;
  const lines: Lines = { ran: [], missed: [] };
  let start = 0;
  for (const [index, text] of source.split("\n").entries()) {
    // In `} else {` and the like, the bracket belongs to the block before.
    const column = text.search(/[^\s}]/);
    const offset = start + column;
    start += text.length + 1;
    const entry = map?.findEntry(index, column) ?? { originalLine: index };
    if (NO_CODE.test(text) || !("originalLine" in entry)) continue;
    const range = innermostFirst.find(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset);
    lines[range?.count === 0 ? "missed" : "ran"].push(Number(entry.originalLine) + 1);
  }
  return lines;
}

/** Call before the environment is imported. Gives a function that tells, once, the lines of each of these files. */
export async function watchLines(compiled: Compiled | undefined) {
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return async (paths: string[]): Promise<Record<string, Lines>> => {
    const { result } = await session.post("Profiler.takePreciseCoverage");
    const entries = result.flatMap((script) => {
      const path = script.url.startsWith("file:") ? fileURLToPath(script.url) : script.url;
      if (!paths.includes(path)) return [];
      const compiledSource = compiled?.modules.get(path);
      return [[path, linesOf(script, compiledSource ?? fs.readFileSync(path, "utf8"), compiledSource !== undefined)]];
    });
    return Object.fromEntries(entries);
  };
}
