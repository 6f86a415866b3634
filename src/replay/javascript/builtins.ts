/**
 * Node's modules as their mutable CommonJS objects. An `import` of one would also load everything that it
 * exports lazily, which every attempt's thread would pay for.
 */
export const crypto = process.getBuiltinModule("node:crypto");
export const fs = process.getBuiltinModule("node:fs");
export const Module = process.getBuiltinModule("node:module");
export const { types } = process.getBuiltinModule("node:util");
export const { fileURLToPath, pathToFileURL } = process.getBuiltinModule("node:url");
export const require = Module.createRequire(import.meta.url);

/** Calls the function that was replaced, with the same receiver, and the same arguments unless others are given. */
export type Proceed = (args?: unknown[]) => unknown;

/** Routes calls of `owner[name]` through `handle`. The function keeps its name, length and properties. */
export function intercept(
  owner: object,
  name: string,
  handle: (proceed: Proceed, args: unknown[], receiver: object) => unknown,
): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const value = new Proxy(original, {
    apply: (target, self, args) => handle((others = args) => Reflect.apply(target, self, others), args, self),
  });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
