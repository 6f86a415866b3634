/** Tools that are plain functions, which get a call's arguments as one object, and then the context. */
import { type Caller, isObject } from "./caller.js";

function membersOf(tools: unknown): [string, unknown][] {
  if (typeof tools === "function") return [[tools.name, tools]];
  if (Array.isArray(tools)) return tools.flatMap(membersOf);
  if (tools instanceof Map) return [...tools];
  if (!isObject(tools)) return [];
  const parent = Object.getPrototypeOf(tools);
  const methods = parent && parent !== Object.prototype ? Object.getOwnPropertyNames(parent) : [];
  return [...methods, ...Object.keys(tools)].filter((name) => !name.startsWith("_")).map((name) => [name, tools[name]]);
}

/** Nothing if `tools` holds no function. An archive chooses among them by name, so none is private or a class. */
export function plainCaller(tools: unknown, makeContext: unknown): Caller | undefined {
  const isTool = (value: unknown) =>
    typeof value === "function" && value !== makeContext && !/^class\b/.test(String(value));
  const functions = new Map(membersOf(tools).filter(([, value]) => isTool(value)));
  if (functions.size === 0) return undefined;
  return (call, context) => {
    const run = functions.get(call.tool);
    if (typeof run !== "function") throw new Error(`no tool named ${call.tool}`);
    return Reflect.apply(run, tools, [call.arguments, context]);
  };
}
