/** Runs code cells in QuickJS, in a WebAssembly instance of its own, whose memory cannot outgrow the cap. */

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { QuickJSContext, QuickJSHandle } from "quickjs-emscripten";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSWASMModule, RELEASE_SYNC } from "quickjs-emscripten";
import { capReached, type Variant } from "../options.js";
import { PRELUDE } from "./prelude.js";

const MEMORY_MIB = 64;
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
async function newQuickJs(): Promise<{ quickJs: QuickJSWASMModule; outOfMemory: () => boolean }> {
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

export interface CellError {
  name: string;
  message: string;
  stack: string;
  /** The global variables when it was thrown. */
  globals: string[];
}

/** The two renderers agree on type and message. The older one also shows built-in frames, and suggests no name. */
export function renderError(error: CellError, renderer: Variant["errorRenderer"]): string {
  const shown = renderer === "older" ? /cell-\d|\(native\)/ : /cell-\d/;
  const frames = error.stack.split("\n").filter((frame) => shown.test(frame));
  return [`${error.name}: ${error.message}${renderer === "older" ? "" : suggestion(error)}`, ...frames].join("\n");
}

function suggestion({ message, globals }: CellError): string {
  const missing = /^'(\w{3,})' is not defined$/.exec(message)?.[1];
  const similar = missing && globals.find((name) => name.startsWith(missing));
  return similar ? `. Did you mean: '${similar}'?` : "";
}

export interface CellHost {
  tools: string[];
  request(tool: string, values: Record<string, unknown>): { status: number; body: unknown };
  /** In milliseconds since the epoch. */
  time: number;
  instructionBudget: number;
}

const STACK_KIB = 128;
/** QuickJS asks whether to go on after this many calls and jumps. */
const INSTRUCTIONS_PER_POLL = 10_000;
/** Work done for a cell is charged too: this for each request, and one for each character that crosses over. */
const INSTRUCTIONS_PER_REQUEST = 1000;

/** Runs cells that keep their variables. It needs no closing, since its whole instance is garbage with it. */
export class Interpreter {
  readonly #describe: QuickJSHandle;
  #cells = 0;
  #spent = 0;
  #printed = "";

  static async start(host: CellHost): Promise<Interpreter> {
    const { quickJs, outOfMemory } = await newQuickJs();
    return at(host.time, () => new Interpreter(host, quickJs.newContext(), outOfMemory));
  }

  private constructor(
    private readonly host: CellHost,
    private readonly context: QuickJSContext,
    private readonly outOfMemory: () => boolean,
  ) {
    const write = this.#expose((text) => {
      this.#printed += text;
      return null;
    });
    const request = this.#expose((call) => {
      this.#spent += INSTRUCTIONS_PER_REQUEST;
      return host.request(...(call as Parameters<CellHost["request"]>));
    });
    const random = context.newFunction("random", () => context.newNumber(Math.random()));
    const tools = context.newString(JSON.stringify(host.tools));
    const prelude = context.evalCode(PRELUDE, "prelude").unwrap();
    this.#describe = context.callFunction(prelude, context.undefined, tools, write, request, random).unwrap();
    context.runtime.setMaxStackSize(STACK_KIB * 1024);
    context.runtime.setInterruptHandler(() => {
      this.#spent += INSTRUCTIONS_PER_POLL;
      return this.#capPassed() !== undefined;
    });
  }

  /** Throws only if the cell passed a cap. */
  run(code: string): { printed: string; error?: CellError } {
    this.#spent = 0;
    this.#printed = "";
    let error: CellError | undefined;
    try {
      error = at(this.host.time, () => this.#evaluate(code));
    } catch (fault) {
      // QuickJS may fail to report a full memory, and the host's own stack may end before the cell's does.
      if (fault instanceof RangeError)
        error = { name: "InternalError", message: "stack overflow", stack: "", globals: [] };
      else if (!this.#capPassed()) throw fault;
    }
    const cap = this.#capPassed() ?? capBehind(error);
    if (cap) throw capReached(`the cell passed ${cap}`);
    return { printed: this.#printed, error };
  }

  #evaluate(code: string): CellError | undefined {
    const { context } = this;
    const result = context.evalCode(code, `cell-${++this.#cells}`, { type: "global" });
    while (context.runtime.hasPendingJob() && !this.#capPassed()) context.runtime.executePendingJobs(1).dispose();
    if (this.#capPassed()) return undefined;
    const state = result.error ? undefined : context.getPromiseState(result.value);
    const thrown = state?.type === "rejected" ? state.error : result.error;
    const error = thrown && this.#errorOf(thrown);
    result.dispose();
    return error;
  }

  #errorOf(thrown: QuickJSHandle): CellError {
    const described = this.context.callFunction(this.#describe, this.context.undefined, thrown);
    if (described.error) return { name: "Uncaught", message: "a value that cannot be shown", stack: "", globals: [] };
    const text = described.value.consume((handle) => this.context.getString(handle));
    const [name, message, stack, globals] = JSON.parse(text) as [string, string, string, string[]];
    return { name, message, stack, globals };
  }

  #expose(serve: (value: unknown) => unknown): QuickJSHandle {
    return this.context.newFunction("", (handle) => {
      const text = this.context.getString(handle);
      this.#spent += text.length;
      if (this.#capPassed()) return undefined;
      const reply = JSON.stringify(serve(JSON.parse(text)));
      this.#spent += reply.length;
      return this.context.newString(reply);
    });
  }

  #capPassed(): string | undefined {
    if (this.outOfMemory()) return MEMORY_CAP;
    const budget = this.host.instructionBudget;
    return this.#spent > budget ? `its budget of ${budget} instructions` : undefined;
  }
}

const MEMORY_CAP = `its memory cap of ${MEMORY_MIB} MiB`;

function capBehind(error: CellError | undefined): string | undefined {
  if (error?.name !== "InternalError" && error?.name !== "SyntaxError") return undefined;
  if (error.message === "stack overflow") return `its stack cap of ${STACK_KIB} KiB`;
  return error.message === "out of memory" || error.message === "string too long" ? MEMORY_CAP : undefined;
}

/** QuickJS asks the host's `Date.now` for the time, and must get the task's. */
function at<Result>(time: number, action: () => Result): Result {
  const now = Date.now;
  Date.now = () => time;
  try {
    return action();
  } finally {
    Date.now = now;
  }
}
