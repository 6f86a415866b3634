/** An object of ours, with fixed keys, without its members that are undefined. */
export function defined<Value extends object>(object: Value): Value {
  const kept: Partial<Value> = {};
  for (const key in object) if (object[key] !== undefined) kept[key] = object[key];
  return kept as Value;
}
