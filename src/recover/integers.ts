/** What `Math` has for numbers, for big integers. */
export const absolute = (value: bigint) => (value < 0n ? -value : value);
export const smaller = (one: bigint, other: bigint) => (one - other < 0n ? one : other);
export const larger = (one: bigint, other: bigint) => (one - other > 0n ? one : other);
