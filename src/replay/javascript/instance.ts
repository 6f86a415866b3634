import type { Operations, SnapshotResult, StepResult } from "../../core/environment/protocol.js";
import type { JsonText } from "../../core/trace/json.js";
import type { Action, Settings } from "../../core/trace/trace.js";
import type { Controls } from "./controls/controls.js";
import { censorOf, describeThrown, describeWithPlace, setupFault } from "./faults.js";
import { snapshotOf, stepDetailsOf, tablesOf, unknownIn, verdictOf, WrongShape } from "./shapes.js";
import { fromJson, outputOf, toJson } from "./values.js";

export const METHODS = [
  "call",
  "execute",
  "state",
  "snapshot",
  "stepDetails",
  "verdict",
  "decode",
  "invoke",
  "close",
] as const;
type Method = (typeof METHODS)[number];

export type EnvironmentClass = new (task: unknown, settings: Settings) => object;

/**
 * A constructed environment, with the protocol's operations on it. The caller keeps `controls` active meanwhile.
 * An operation that must end the attempt throws an error with a `censor`. `file` is what messages name.
 */
export class Instance {
  constructor(
    readonly environment: object,
    readonly controls: Controls,
    private readonly file: string,
  ) {
    if (!this.has("call") && !this.has("execute")) {
      throw setupFault(
        file,
        "the class Environment has no call method. Add call(tool, args), returning the tool's result.",
      );
    }
  }

  static async open(
    Class: EnvironmentClass,
    task: JsonText,
    settings: Settings,
    controls: Controls,
    file: string,
  ): Promise<Instance> {
    const taskValue = fromJson(task);
    let environment: object;
    try {
      environment = await new Class(taskValue, settings);
    } catch (error) {
      if (censorOf(error)) throw error;
      throw setupFault(
        file,
        `new Environment(task) threw ${describeWithPlace(error)}. Mend the constructor, or the run's task.`,
      );
    }
    return new Instance(environment, controls, file);
  }

  has(method: Method): boolean {
    return typeof Reflect.get(this.environment, method) === "function";
  }

  async step(action: Action): Promise<StepResult> {
    const method = action.kind === "call" ? "call" : "execute";
    if (!this.has(method)) {
      const signature = action.kind === "call" ? "call(tool, args)" : "execute(code)";
      throw setupFault(this.file, `the run has a ${action.kind}, so the class Environment needs ${signature}. Add it.`);
    }
    const args = action.kind === "call" ? [action.tool, fromJson(action.arguments)] : [action.code];
    this.controls.beforeStep();
    const printed = await this.observe(method, args);
    const usage = this.controls.takeUsage();
    const details = this.has("stepDetails") ? await this.ask("stepDetails", stepDetailsOf) : {};
    return { ...printed, ...details, ...usage };
  }

  async snapshot(): Promise<SnapshotResult> {
    const rng = this.controls.position;
    if (this.has("snapshot")) return { ...(await this.ask("snapshot", snapshotOf)), rng };
    return this.has("state") ? { tables: await this.ask("state", tablesOf), rng } : { rng };
  }

  async verdict(): Promise<Operations["verdict"]["result"]> {
    const controls = this.controls.copy();
    const answer = await this.offer("verdict", [], controls, (value) => ({ verdict: verdictOf(value) }));
    return { ...answer, ...controls.takeUsage(), rng: this.controls.position };
  }

  decode(): Promise<Operations["decode"]["result"]> {
    return this.offer("decode", [], this.controls.copy(), (value) => ({ decoded: outputOf(value) }));
  }

  /** What it draws and reads moves the run's positions, but is not counted as a step's. */
  async invoke(name: string, argumentsJson: JsonText): Promise<Operations["invoke"]["result"]> {
    const answer = await this.offer("invoke", [name, fromJson(argumentsJson)], this.controls, (value) => ({
      value: toJson(value),
    }));
    this.controls.takeUsage();
    return answer;
  }

  async close(): Promise<void> {
    if (this.has("close")) await this.ask("close", () => undefined);
  }

  private async run(method: Method, args: unknown[]): Promise<unknown> {
    return Reflect.apply(Reflect.get(this.environment, method), this.environment, args);
  }

  private async observe(method: Method, args: unknown[]): Promise<StepResult> {
    let result: unknown;
    try {
      result = await this.run(method, args);
    } catch (error) {
      if (censorOf(error)) throw error;
      return { output: describeThrown(error), failed: true };
    }
    try {
      return { output: outputOf(result) };
    } catch (error) {
      const why = describeThrown(error).split("\n")[0];
      throw setupFault(
        this.file,
        `${method}() returned what JSON cannot hold (${why}). Return a string or plain data.`,
      );
    }
  }

  /** Calls a method that must work, on a copy of the controls. */
  private async ask<Result>(method: Method, read: (value: unknown) => Result): Promise<Result> {
    const restore = this.controls.copy().activate();
    try {
      return read(await this.run(method, []));
    } catch (error) {
      throw (
        this.faultOf(error) ??
        setupFault(this.file, `${method}() threw ${describeWithPlace(error)}. Mend it, or remove it.`)
      );
    } finally {
      restore();
    }
  }

  /** Calls a method that may be absent, fail or decline, all of which leave its answer unknown. */
  private async offer<Result>(
    method: Method,
    args: unknown[],
    controls: Controls,
    read: (value: unknown) => Result,
  ): Promise<Result | { unknown: string }> {
    if (!this.has(method)) return { unknown: `the environment has no ${method}()` };
    const restore = controls.activate();
    try {
      const value = await this.run(method, args);
      const declined = method !== "invoke" && (value === undefined || value === null);
      const unknown = declined ? `${method}() returned nothing` : unknownIn(value);
      return unknown === undefined ? read(value) : { unknown };
    } catch (error) {
      const fault = this.faultOf(error);
      if (fault) throw fault;
      return { unknown: `${method}() threw ${describeWithPlace(error)}` };
    } finally {
      restore();
    }
  }

  private faultOf(error: unknown): unknown {
    if (error instanceof WrongShape) return setupFault(this.file, error.message);
    return censorOf(error) ? error : undefined;
  }
}
