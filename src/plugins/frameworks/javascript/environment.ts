/** The environment of --tools: it makes the run's context, and hands each call to the tools' framework. */
import { type Call, type Caller, describe, isObject, setupFault } from "./caller.js";
import { callerFor } from "./detect.js";

/** What the host imported: the module in `file`, and whatever `--tools` and `--context` name. */
interface Imported {
  file: string;
  exports: { default?: unknown };
  tools?: unknown;
  context?: unknown;
  /** Gives a function for the variables that calls have changed, in the run's context and in the user's modules. */
  watchState(context: unknown): () => unknown;
}

/** A cause often shows that our sandbox was at fault, where the tool's own error does not. */
function withCause(thrown: unknown): string {
  return describe(thrown) + (thrown instanceof Error && thrown.cause ? `\nfrom ${describe(thrown.cause)}` : "");
}

class Tools {
  private context: unknown;
  private readonly calls: Call[] = [];
  private inferred?: () => unknown;

  constructor(private readonly caller: Caller) {}

  start(context: unknown, watchState: Imported["watchState"]): this {
    this.context = context;
    if (!isObject(context) || typeof context.state !== "function") this.inferred = watchState(context);
    return this;
  }

  call(tool: string, args: unknown): unknown {
    const call = { tool, arguments: args, id: `call_${this.calls.length + 1}`, thrown: [] };
    this.calls.push(call);
    return this.caller(call, this.context);
  }

  stepDetails() {
    const thrown = this.calls.at(-1)?.thrown ?? [];
    return thrown.length > 0 ? { failed: true, exception: withCause(thrown.at(-1)) } : {};
  }

  state(): unknown {
    return this.inferred ? this.inferred() : (this.context as { state(): unknown }).state();
  }
}

export async function environmentFor(imported: Imported): Promise<unknown> {
  const { file, exports, tools, context: makeContext, watchState } = imported;
  if (makeContext !== undefined && typeof makeContext !== "function") {
    throw setupFault(file, "--context names no function. Name a function of the run's task.");
  }
  const named = tools ?? (isObject(exports.default) ? exports.default : exports);
  const caller = await callerFor(named, makeContext, file);

  async function contextFor(task: object): Promise<unknown> {
    try {
      return typeof makeContext === "function" ? await makeContext(task) : undefined;
    } catch (error) {
      const isEmpty = Object.keys(task).length === 0;
      const remedy = isEmpty
        ? "This run's task is empty, so give the tasks with --tasks FILE."
        : "Mend it, or the task.";
      throw setupFault(file, `the --context function threw ${describe(error)}. ${remedy}`);
    }
  }

  // The host awaits a new instance, so that a context may be async.
  return class Environment extends Tools {
    constructor(task: object) {
      super(caller);
      // biome-ignore lint/correctness/noConstructorReturn: a constructor has no other way to be async.
      return contextFor(task).then((context) => this.start(context, watchState)) as unknown as Environment;
    }
  };
}
