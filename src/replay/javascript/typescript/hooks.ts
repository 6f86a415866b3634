/** Module hooks that give Node the compiled form of TypeScript files. They run on a thread of their own. */

import type { InitializeHook, LoadHook } from "node:module";
import { fileURLToPath } from "node:url";
import type { MessagePort } from "node:worker_threads";
import type { Compiled } from "./compile.js";
import { isTypeScript } from "./is-typescript.js";

export interface HookData {
  compiled: Compiled;
  /** Told the URL of each module. */
  loaded: MessagePort;
}

let data: HookData | undefined;

export const initialize: InitializeHook<HookData> = (given) => {
  data = given;
};

export const load: LoadHook = async (url, context, next) => {
  if (!url.startsWith("file:")) return next(url, context);
  data?.loaded.postMessage(url);
  const file = fileURLToPath(url);
  // TypeScript lets a JSON file be imported without saying so.
  if (file.endsWith(".json")) return next(url, { ...context, importAttributes: { type: "json" } });
  if (!isTypeScript(file)) return next(url, context);
  // Only a file whose name was computed at run time is not compiled yet.
  const source = data?.compiled.modules.get(file) ?? (await (await import("./compile.js")).compile(file, "esm"));
  return { format: "module", source, shortCircuit: true };
};
