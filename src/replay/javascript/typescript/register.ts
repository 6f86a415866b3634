import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { fs, Module, require } from "../builtins.js";
import type { Compiled } from "./compile.js";
import type { HookData } from "./hooks.js";

/** Only a file whose name was computed at run time is not compiled yet. */
function compileLate(file: string): string {
  const { transformSync } = require("esbuild") as typeof import("esbuild");
  const { optionsFor } = require("./typescript/compile.js") as typeof import("./compile.js");
  return transformSync(fs.readFileSync(file), { ...optionsFor(file, "cjs"), loader: "default", sourcefile: file }).code;
}

function registerCommonJs({ modules }: Compiled): void {
  for (const extension of [".ts", ".cts", ".mts", ".tsx"]) {
    require.extensions[extension] = (module, file) => {
      const runnable = module as typeof module & { _compile(code: string, file: string): void };
      runnable._compile(modules.get(file) ?? compileLate(file), file);
    };
  }
}

/** Lets this thread load TypeScript. Gives a function that lists the URLs which hooks loaded since it was last called. */
export function registerTypeScript(compiled: Compiled): () => string[] {
  process.setSourceMapsEnabled(true);
  if (compiled.format === "cjs") {
    registerCommonJs(compiled);
    return () => [];
  }
  const { port1: received, port2: loaded } = new MessageChannel();
  const data: HookData = { compiled, loaded };
  Module.register(new URL("hooks.js", import.meta.url), { data, transferList: [loaded] });
  return () => {
    const urls: string[] = [];
    for (let next = receiveMessageOnPort(received); next; next = receiveMessageOnPort(received)) {
      urls.push(next.message);
    }
    return urls;
  };
}
