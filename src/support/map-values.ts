export function mapValues<Key extends string, From, To>(record: Record<Key, From>, map: (value: From, key: Key) => To) {
  const entries = Object.entries<From>(record).map(([key, value]) => [key, map(value, key as Key)]);
  return Object.fromEntries(entries) as Record<Key, To>;
}
