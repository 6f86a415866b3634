/** QuickJS in a WebAssembly instance of its own, whose memory cannot outgrow the cap. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSWASMModule, RELEASE_SYNC } from "quickjs-emscripten";

export const MEMORY_MIB = 64;
const INITIAL_MIB = 16;
const PAGES_PER_MIB = 16;

/** The part of the global that is used here; its types come only with the DOM's. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

const library = createRequire(import.meta.url).resolve("quickjs-emscripten");
const binary = createRequire(library).resolve("@jitl/quickjs-wasmfile-release-sync/wasm");
const wasmModule = new WebAssembly.Module(readFileSync(binary));

/** `outOfMemory` says whether an allocation has failed, even if a cell caught the error. */
export async function newQuickJs(): Promise<{ quickJs: QuickJSWASMModule; outOfMemory: () => boolean }> {
  let refused = false;
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MIB * PAGES_PER_MIB,
    maximum: MEMORY_MIB * PAGES_PER_MIB,
  });
  const grow = wasmMemory.grow.bind(wasmMemory);
  // The allocator first asks for more than it needs, so only its last request counts.
  wasmMemory.grow = (pages) => {
    refused = true;
    const before = grow(pages);
    refused = false;
    return before;
  };
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(RELEASE_SYNC, { wasmModule, wasmMemory }));
  return { quickJs, outOfMemory: () => refused };
}
