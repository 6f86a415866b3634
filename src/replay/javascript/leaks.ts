/** Finds state that one case leaves to the next, in the variables of the environment's modules and in static fields. */
import { dirname, relative } from "node:path";
import { inspect } from "node:util";
import { groupBy } from "../../support/group-by.js";
import { fs, pathToFileURL } from "./builtins.js";
import { closureOf, type Entry } from "./inspector.js";

/** A variable or a field that outlasts a case. */
interface Slot {
  name: string;
  kind: "module variable" | "class attribute";
  where: string;
  value: unknown;
  assign?: (value: unknown) => void;
}

/** The variables that `functions` close over. Of two with one name, the first stands. */
function capturedBy(functions: object[]): Entry[] {
  const all = functions.flatMap((each) => closureOf(each).scopes.flat());
  return [...groupBy(all, ([name]) => name).values()].map(([first]) => first);
}

const fieldsOf = (owner: unknown): [string, unknown][] =>
  Object.entries(Object.getOwnPropertyDescriptors(Object(owner))).flatMap(([name, { enumerable, value }]) =>
    enumerable ? [[name, value] as [string, unknown]] : [],
  );

async function slotsOf(path: string, folder: string): Promise<Slot[]> {
  const exported = Object.entries((await import(pathToFileURL(path).href).catch(() => ({}))) as object);
  const reachable = exported.flatMap(([, value]) => [value, ...fieldsOf(value).map(([, member]) => member)]);
  const variables = new Map([...exported, ...capturedBy(reachable.filter((each) => typeof each === "function"))]);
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

/** For each slot, a text that describes its earlier value, and a copy of that value if one could be made. */
const remembered = new Map<string, { look: string; copy?: { value: unknown } }>();

const keyOf = ({ name, where }: Slot) => `${name} ${where}`;
const describe = ({ name, kind, where }: Slot) => ({ name, kind, where });
const look = (value: unknown) => inspect(value, { depth: 4, customInspect: false });
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** Undefined unless it is a container. */
function entriesOf(value: unknown): [unknown, unknown][] | undefined {
  if (Array.isArray(value) || value instanceof Map || value instanceof Set) return [...value.entries()];
  return isRecord(value) ? Object.entries(value) : undefined;
}

function fill(container: unknown, entries: [unknown, unknown][]): void {
  for (const [key, value] of entries) {
    if (Array.isArray(container)) container.push(value);
    else if (container instanceof Set) container.add(value);
    else if (container instanceof Map) container.set(key, value);
    else Reflect.set(Object(container), String(key), value);
  }
}

function empty(container: unknown): void {
  if (Array.isArray(container)) container.length = 0;
  else if (container instanceof Map || container instanceof Set) container.clear();
  else for (const key of Object.keys(Object(container))) Reflect.deleteProperty(Object(container), key);
}

function copyOf(value: unknown): { value: unknown } | undefined {
  try {
    const copy = structuredClone(value);
    return look(copy) === look(value) ? { value: copy } : undefined;
  } catch {
    return undefined;
  }
}

function remember(slots: Slot[]): void {
  for (const slot of slots) remembered.set(keyOf(slot), { look: look(slot.value), copy: copyOf(slot.value) });
}

function changed(slots: Slot[]) {
  return slots
    .filter((slot) => (remembered.get(keyOf(slot))?.look ?? look(slot.value)) !== look(slot.value))
    .map(describe);
}

/** Gives a slot its remembered value again, if that can be done. Nothing outside a module can assign to its `let`. */
function reset(slots: Slot[], name?: string): boolean {
  const slot = slots.find((each) => each.name === name);
  const copy = slot && remembered.get(keyOf(slot))?.copy;
  if (!slot || !copy) return false;
  const entries = entriesOf(copy.value);
  if (!entries || !entriesOf(slot.value) || Object.isFrozen(slot.value)) {
    slot.assign?.(copy.value);
    return slot.assign !== undefined;
  }
  empty(slot.value);
  fill(slot.value, entries);
  return true;
}

/** Puts a marker into each empty container, or the one that is named. One with data from the start is likely a constant. */
function plant(slots: Slot[], only?: string) {
  const planted = [];
  for (const slot of slots) {
    const nested = isRecord(slot.value) ? Object.entries(slot.value) : [];
    const candidates = [[slot.name, slot.value], ...nested.map(([key, value]) => [`${slot.name}.${key}`, value])];
    for (const [name, value] of candidates) {
      if (entriesOf(value)?.length !== 0 || !Object.isExtensible(value) || (only ?? name) !== name) continue;
      const marker: string = `samerun_planted_${planted.length}_`;
      fill(value, [[marker, marker]]);
      planted.push({ ...describe(slot), name, marker });
    }
  }
  return planted;
}

export const LEAK_INSPECTIONS = new Map<string, (slots: Slot[], name?: string) => unknown>(
  Object.entries({ remember, changed, reset, plant }),
);
