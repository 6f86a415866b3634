/** The built-in world. It is an environment like any user's, and keeps nothing mutable at module level. */
import stringify from "fast-json-stable-stringify";
import { ApiError } from "./apps/api.js";
import { CATALOG } from "./apps/catalog.js";
import { Interpreter, renderError } from "./cells/interpreter.js";
import { Credentials } from "./credentials.js";
import { Databases } from "./databases.js";
import { readTask, readVariant, type Task, type Variant } from "./options.js";
import { judge } from "./oracles.js";

type Values = Record<string, unknown>;

interface Details {
  failed?: boolean;
  requests: { request: string; status: number }[];
}

export class Environment {
  readonly #task: Task;
  readonly #variant: Variant;
  readonly #credentials: Credentials;
  readonly #databases: Databases;
  #interpreter: Interpreter | undefined;
  #details: Details = { requests: [] };

  constructor(task: Values, settings: Values = {}) {
    this.#task = readTask(task);
    this.#variant = readVariant(settings);
    this.#credentials = new Credentials(this.#variant, Math.floor(this.#task.time / 1000));
    this.#databases = new Databases();
  }

  call(tool: string, values: Values): unknown {
    return this.#step(() => this.#serve(tool, values));
  }

  async execute(code: string): Promise<string> {
    const interpreter = await this.#cells();
    const { printed, error } = this.#step(() => interpreter.run(code));
    if (!error) return printed;
    this.#details.failed = true;
    return printed + renderError(error, this.#variant.errorRenderer);
  }

  stepDetails(): Details {
    return this.#details;
  }

  snapshot(): object {
    return this.#databases.output.snapshot();
  }

  verdict(): Promise<object> {
    return this.#databases.onCopies((stores) => judge(this.#task, stores));
  }

  async invoke(name: string, values: Values): Promise<unknown> {
    switch (name) {
      case "tools":
        return [...CATALOG]
          .filter(([, { api }]) => Object.values(api.parameters).every((kind) => kind.endsWith("?")))
          .map(([tool]) => ({ kind: "call", tool, arguments: "{}" }));
      case "credentials":
        return this.#defineTokens(String(values.app));
      case "oracle":
        return this.#databases.inProcess((stores) => judge(this.#task, stores));
      case "export":
        if (values.from === "bound") return this.#databases.exportBound();
        if (values.from === "retained") return this.#databases.output.snapshot().deltas;
        return { unknown: 'an export is from "bound" or "retained"' };
      default:
        return { unknown: `the built-in world offers no "${name}"` };
    }
  }

  close(): void {
    this.#databases.close();
  }

  #step<Result>(action: () => Result): Result {
    this.#details = { requests: [] };
    return this.#databases.output.step(action);
  }

  #serve(tool: string, values: Values): unknown {
    const logged = { request: stringify({ api: tool, arguments: values }), status: 200 };
    this.#details.requests.push(logged);
    try {
      const entry = CATALOG.get(tool);
      if (!entry) throw new ApiError(404, `There is no API ${tool}.`);
      return entry.api.run(values, {
        app: entry.app,
        store: this.#databases.storeOf(entry.app),
        storeOf: (app) => this.#databases.storeOf(app),
        credentials: this.#credentials,
        now: new Date(this.#task.time).toISOString().replace(".000", ""),
        instruction: this.#task.instruction,
      });
    } catch (error) {
      logged.status = error instanceof ApiError ? error.status : 500;
      throw error;
    }
  }

  async #cells(): Promise<Interpreter> {
    this.#interpreter ??= await Interpreter.start({
      tools: [...CATALOG.keys()],
      time: this.#task.time,
      instructionBudget: this.#variant.instructionBudget,
      request: (tool, values) => {
        try {
          return { status: 200, body: this.#serve(tool, values) };
        } catch (error) {
          if (!(error instanceof ApiError)) throw error;
          return { status: error.status, body: { message: error.detail } };
        }
      },
    });
    return this.#interpreter;
  }

  /** Gives the cells the variables `shared`, `current` and `distinct`, without a draw or a write. */
  async #defineTokens(app: string): Promise<object> {
    const tokens = this.#credentials.ofRepeatedLogins(app);
    if (!tokens) return { unknown: `the run logged in to ${app} fewer than two times` };
    const assignments = Object.entries(tokens).map(([variable, token]) => `${variable} = "${token}";`);
    const { error } = (await this.#cells()).run(assignments.join(""));
    return error ? { unknown: error.message } : { defined: Object.keys(tokens) };
  }
}
