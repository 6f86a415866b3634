/** Finds what outlasts a case: the variables of the environment's modules, and the static fields of their classes. */
import { dirname, relative } from "node:path";
import { fs, pathToFileURL } from "./builtins.js";

export interface Slot {
  name: string;
  kind: "module variable" | "class attribute";
  where: string;
  value: unknown;
  assign?: (value: unknown) => void;
}

const HANDOVER = "samerun inspected";

/** The variables that `functions` close over. Only the inspector sees those that a module does not export. */
async function capturedBy(functions: unknown[]): Promise<Map<string, unknown>> {
  const session = new (await import("node:inspector/promises")).Session();
  const captured = new Map<string, unknown>();
  const properties = (objectId = "") => session.post("Runtime.getProperties", { objectId, ownProperties: true });
  const handle = async (value: unknown) => {
    Reflect.set(globalThis, HANDOVER, value);
    return (await session.post("Runtime.evaluate", { expression: `globalThis["${HANDOVER}"]` })).result.objectId;
  };
  session.connect();
  try {
    const objectId = await handle(captured);
    for (const each of functions) {
      const { internalProperties = [] } = await properties(await handle(each));
      const scopes = internalProperties.find(({ name }) => name === "[[Scopes]]")?.value;
      for (const { value: scope } of scopes ? (await properties(scopes.objectId)).result : []) {
        if (!scope?.objectId || scope.description === "Global") continue;
        for (const { name, value } of (await properties(scope.objectId)).result) {
          if (!value || captured.has(name)) continue;
          const functionDeclaration = "function (name, value) { this.set(name, value); }";
          await session.post("Runtime.callFunctionOn", {
            objectId,
            functionDeclaration,
            arguments: [{ value: name }, value],
          });
        }
      }
    }
  } finally {
    Reflect.deleteProperty(globalThis, HANDOVER);
    session.disconnect();
  }
  return captured;
}

const fieldsOf = (owner: unknown): [string, unknown][] =>
  Object.entries(Object.getOwnPropertyDescriptors(Object(owner))).flatMap(([name, { enumerable, value }]) =>
    enumerable ? [[name, value] as [string, unknown]] : [],
  );

async function slotsOf(path: string, folder: string): Promise<Slot[]> {
  const exported = Object.entries((await import(pathToFileURL(path).href).catch(() => ({}))) as object);
  const reachable = exported.flatMap(([, value]) => [value, ...fieldsOf(value).map(([, member]) => member)]);
  const variables = new Map([
    ...exported,
    ...(await capturedBy(reachable.filter((each) => typeof each === "function"))),
  ]);
  const lines = fs.readFileSync(path, "utf8").split("\n");
  const placeOf = (keyword: string, name: string) => {
    const declaration = new RegExp(`\\b(?:${keyword})\\s+(?:readonly\\s+)?${name.replace(/\W/g, "\\$&")}(?![\\w$])`);
    const line = lines.findIndex((text) => declaration.test(text));
    return line < 0 ? [] : [`${relative(folder, path)}:${line + 1}`];
  };
  return [...variables].flatMap(([name, value]): Slot[] => {
    if (typeof value !== "function") {
      return placeOf("let|const|var", name).map((where) => ({ name, kind: "module variable", where, value }));
    }
    return fieldsOf(value).flatMap(([field, member]) => {
      const assign = (next: unknown) => void Reflect.set(value, field, next);
      const slot = { name: `${name}.${field}`, kind: "class attribute", value: member, assign } as const;
      return placeOf("static", field).map((where) => ({ ...slot, where }));
    });
  });
}

export async function lastingSlots(modules: string[]): Promise<Slot[]> {
  const slots: Slot[] = [];
  for (const path of modules) slots.push(...(await slotsOf(path, dirname(modules[0] ?? ""))));
  return slots;
}
