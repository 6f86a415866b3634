import picomatch from "picomatch";
import { isJsonNumber, isJsonObject, spellingOf } from "../../core/trace/json.js";

/**
 * Where entities stand in tool calls: for each slot, the path of the argument by tool. A tool's name may be a glob,
 * and a path such as `passengers.0.id` looks inside an argument.
 */
export type SlotArguments = Record<string, Record<string, string>>;

export interface Binding {
  slot: string;
  path: string[];
  entity: string;
}

function memberOf(holder: unknown, key: string): unknown {
  const has = (isJsonObject(holder) || Array.isArray(holder)) && Object.hasOwn(holder, key);
  return has ? (holder as Record<string, unknown>)[key] : undefined;
}

/** The id at a path. Ids are compared as text, so 7 and "7" are one entity. */
export function entityAt(value: unknown, path: readonly string[]): string | undefined {
  const found = path.reduce(memberOf, value);
  if (isJsonNumber(found)) return spellingOf(found);
  return typeof found === "string" && found !== "" ? found : undefined;
}

/** A copy with another id at a path that holds one. A number stays a number where the id is one. */
export function withEntity(value: unknown, [key, ...rest]: readonly string[], entity: string): unknown {
  if (key === undefined)
    return typeof value === "number" && String(Number(entity)) === entity ? Number(entity) : entity;
  const member = withEntity(memberOf(value, key), rest, entity);
  return Array.isArray(value) ? value.with(Number(key), member) : { ...(value as object), [key]: member };
}

/** Gives the bindings of a call, in the order of the slots. A tool's own name goes before a glob that matches it. */
export function bindingReader(slots: SlotArguments): (tool: string, toolArguments: unknown) => Binding[] {
  const rules = Object.entries(slots).map(([slot, paths]) => ({
    slot,
    places: Object.entries(paths).map(([name, path]) => ({
      name,
      matches: picomatch(name, { dot: true, bash: true }),
      path: path.split("."),
    })),
  }));
  return (tool, toolArguments) =>
    rules.flatMap(({ slot, places }) => {
      const place = places.find(({ name }) => name === tool) ?? places.find(({ matches }) => matches(tool));
      const entity = place && entityAt(toolArguments, place.path);
      return place && entity !== undefined ? [{ slot, path: place.path, entity }] : [];
    });
}
