/** The inspections that look for state which one case leaves to the next. */
import { inspect } from "node:util";
import type { Slot } from "./lasting.js";

/** By place: how a slot looked, and a copy of its value if one could be made. */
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
