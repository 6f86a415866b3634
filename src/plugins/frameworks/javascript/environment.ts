/** The environment of --tools: it makes the run's context, and hands each call to the tools' framework. */
import { type Call, describe, isObject, setupFault } from "./caller.js";
import { plainCaller } from "./plain.js";
import { inferState } from "./state.js";

/** What the host imported: the module in `file`, and whatever `--tools` and `--context` name. */
interface Imported {
  file: string;
  exports: { default?: unknown };
  tools?: unknown;
  context?: unknown;
}

/** A cause often shows that our sandbox was at fault, where the tool's own error does not. */
function withCause(thrown: unknown): string {
  return describe(thrown) + (thrown instanceof Error && thrown.cause ? `\nfrom ${describe(thrown.cause)}` : "");
}

export async function environmentFor({ file, exports, tools, context: makeContext }: Imported) {
  if (makeContext !== undefined && typeof makeContext !== "function") {
    throw setupFault(file, "--context names no function. Name a function of the run's task.");
  }
  const named = tools ?? (isObject(exports.default) ? exports.default : exports);
  const caller = plainCaller(named, makeContext);
  if (!caller) throw setupFault(file, "--tools found no tool there. Name a set of tools, an agent, or a file of functions.");

  async function contextFor(task: object): Promise<unknown> {
    try {
      return typeof makeContext === "function" ? await makeContext(task) : undefined;
    } catch (error) {
      const isEmpty = Object.keys(task).length === 0;
      const remedy = isEmpty ? "This run's task is empty, so give the tasks with --tasks FILE." : "Mend it, or the task.";
      throw setupFault(file, `the --context function threw ${describe(error)}. ${remedy}`);
    }
  }

  return class Environment {
    private context: unknown;
    private readonly calls: Call[] = [];
    private inferred?: () => unknown;

    constructor(task: object) {
      // biome-ignore lint/correctness/noConstructorReturn: the host awaits the instance, and a context may be async.
      return contextFor(task).then((context) => Object.assign(this, { context }).watch()) as unknown as Environment;
    }

    call(tool: string, args: unknown): unknown {
      const call = { tool, arguments: args, id: `call_${this.calls.length + 1}`, thrown: [] };
      this.calls.push(call);
      return caller(call, this.context);
    }

    stepDetails() {
      const thrown = this.calls.at(-1)?.thrown ?? [];
      return thrown.length > 0 ? { failed: true, exception: withCause(thrown.at(-1)) } : {};
    }

    state(): unknown {
      return this.inferred ? this.inferred() : (this.context as { state(): unknown }).state();
    }

    private watch(): this {
      const { context } = this;
      if (!isObject(context) || typeof context.state !== "function") {
        this.inferred = inferState({ context, exports, tools });
      }
      return this;
    }
  };
}
