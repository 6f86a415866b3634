import { InputError } from "../support/errors.js";

/** Refuses the first of these flags that was given. One that is ignored would seem to have shaped the result. */
export function refuseFlags<Flags>(flags: Flags, keys: readonly (keyof Flags & string)[], why: string): void {
  const given = keys.find((key) => flags[key] !== undefined);
  if (given) throw new InputError(`--${given.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${why}`);
}
