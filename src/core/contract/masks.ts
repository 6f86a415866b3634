import { createContext, Script } from "node:vm";
import { codeOf, InputError } from "../../support/errors.js";
import { limitOf, theLimit } from "../../support/input-limits.js";
import { isJsonObject, type Json, type JsonObject, keysOf, setMember } from "../trace/json.js";

const guarded = { script: new Script("work()"), context: createContext({ work: () => "" }) };

/** A regular expression over text, or a path into values, in which a star stands for any one key. */
export type Mask = { name: string; pattern: string } | { name: string; path: string };

/** Applies a contract's masks to both sides of a comparison, and counts how often each one fires. */
export class Masking {
  readonly fired = new Map<string, number>();
  private readonly patterns: { name: string; expression: RegExp }[] = [];
  private readonly paths: { name: string; keys: string[] }[] = [];

  constructor(masks: readonly Mask[] = []) {
    for (const mask of masks) {
      if ("pattern" in mask) this.patterns.push({ name: mask.name, expression: new RegExp(mask.pattern, "gu") });
      else this.paths.push({ name: mask.name, keys: mask.path.split("/").filter(Boolean) });
    }
  }

  get isEmpty(): boolean {
    return this.patterns.length + this.paths.length === 0;
  }

  /** Whether some mask could change a value under the top-level key `name`. */
  reaches(name: string): boolean {
    return this.patterns.length > 0 || this.paths.some(({ keys }) => keys[0] === "*" || keys[0] === name);
  }

  text(text: string): string {
    return this.timed(() => this.maskText(text));
  }

  /** `at` is the path of `value` itself. */
  value(value: Json, at: string[] = []): Json {
    return this.isEmpty ? value : this.timed(() => this.maskValue(value, at));
  }

  private placeholder(name: string): string {
    this.fired.set(name, (this.fired.get(name) ?? 0) + 1);
    return `\u27e6${name}\u27e7`;
  }

  private maskText(text: string): string {
    const replace = (masked: string, { name, expression }: (typeof this.patterns)[number]) =>
      masked.replace(expression, (found) => found && this.placeholder(name));
    return this.patterns.reduce(replace, text);
  }

  private maskValue(value: Json, at: string[]): Json {
    const mask = this.paths.find(
      ({ keys }) => keys.length === at.length && keys.every((key, depth) => key === "*" || key === at[depth]),
    );
    if (mask) return this.placeholder(mask.name);
    if (typeof value === "string") return this.maskText(value);
    if (Array.isArray(value)) return value.map((item, index) => this.maskValue(item, [...at, String(index)]));
    if (!isJsonObject(value)) return value;
    const masked: JsonObject = {};
    for (const key of keysOf(value)) setMember(masked, key, this.maskValue(value[key] ?? null, [...at, key]));
    return masked;
  }

  /** A pattern can backtrack for ever on an archive's text, and only a script's timeout can interrupt that. */
  private timed<Result>(work: () => Result): Result {
    if (this.patterns.length === 0) return work();
    guarded.context.work = work;
    try {
      return guarded.script.runInContext(guarded.context, { timeout: limitOf("mask") * 1000 });
    } catch (error) {
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      const names = this.patterns.map(({ name }) => `"${name}"`).join(" or ");
      throw new InputError(`mask ${names} ran past ${theLimit("mask")} on one text; simplify its pattern`);
    }
  }
}
