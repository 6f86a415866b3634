import { isAbsolute, relative } from "node:path";
import type { Read } from "../../../core/environment/protocol.js";
import { fileURLToPath, Module } from "../builtins.js";
import { isTypeScript } from "../typescript/is-typescript.js";

const HOST_URL = new URL("..", import.meta.url).href;
const HOST_FOLDER = fileURLToPath(HOST_URL);
const FRAMES = 14;
/** A tape must tell a package's import from a call by the environment, however deep the package goes. */
const FRAMES_UNDER_A_TAPE = 100;
/** A stack costs far more than a draw, so in a long loop only every STRIDE-th call is located afresh. */
const LOCATED_IN_FULL = 5000;
const STRIDE = 997;

const { captureStackTrace } = Error;

let sourceFolder: string | undefined;

/** From now on, places are given relative to `folder`, so that they are the same on every machine. */
export function namePlacesFrom(folder: string): void {
  sourceFolder = folder;
}

/** A stack names an ES module by its URL, and a CommonJS one by its path. */
const isNodeOrHost = (name: string) => ["node:", HOST_URL, HOST_FOLDER].some((start) => name.startsWith(start));

function shortName(path: string): string {
  const installed = /^.*\/node_modules\/(.+)/.exec(path)?.[1];
  return installed ?? (sourceFolder && isAbsolute(path) ? relative(sourceFolder, path) : path);
}

function callSites(frames: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Error.prepareStackTrace = (_, sites) => sites;
  Error.stackTraceLimit = frames;
  try {
    captureStackTrace(holder);
    return holder.stack ?? [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function placeOf(site: NodeJS.CallSite, name: string): string {
  const line = site.getLineNumber() ?? 0;
  const column = site.getColumnNumber() ?? 1;
  const entry = isTypeScript(name) ? Module.findSourceMap(name)?.findEntry(line - 1, column - 1) : undefined;
  const file = shortName(name.startsWith("file:") ? fileURLToPath(name) : name);
  return `${file}:${entry && "originalLine" in entry ? Number(entry.originalLine) + 1 : line}`;
}

/** The environment's own line if the stack has one, else the installed package's. */
function caller(): string {
  let installed: string | undefined;
  for (const site of callSites(FRAMES)) {
    const name = site.getFileName();
    if (!name || isNodeOrHost(name)) continue;
    if (!name.includes("/node_modules/")) return placeOf(site, name);
    installed ??= placeOf(site, name);
  }
  return installed ?? "";
}

/** As `caller`, but undefined for what an installed package does while it is imported. */
export function tapedCaller(): string | undefined {
  let installed: string | undefined;
  for (const site of callSites(FRAMES_UNDER_A_TAPE)) {
    const name = site.getFileName();
    if (name?.startsWith("node:internal/modules/") && !site.isAsync()) return undefined;
    if (!name || isNodeOrHost(name)) continue;
    if (!name.includes("/node_modules/")) return placeOf(site, name);
    installed ??= placeOf(site, name);
  }
  // A function of ours that is itself the callback, as in `setTimeout(Math.random)`, has no caller to name.
  return installed ?? "";
}

/** Counts draws and reads by source line. */
export class ReadLog {
  private readonly reads = new Map<string, Read>();
  private readonly latest = new Map<string, Read>();
  private calls = 0;

  note(source: Read["source"], api: string): void {
    const locate = ++this.calls <= LOCATED_IN_FULL || this.calls % STRIDE === 0;
    const read = (locate ? undefined : this.latest.get(api)) ?? this.locate(source, api);
    read.count++;
  }

  /** What was noted since the last call. */
  take(): Read[] {
    const reads = [...this.reads.values()];
    this.reads.clear();
    this.latest.clear();
    this.calls = 0;
    return reads;
  }

  private locate(source: Read["source"], api: string): Read {
    const where = caller();
    const key = `${api} ${where}`;
    const read = this.reads.get(key) ?? { source, api, where, count: 0 };
    this.reads.set(key, read);
    this.latest.set(api, read);
    return read;
  }
}
