import { printable } from "../../support/text.js";

/** The same value as `JSON.stringify` gives, but also without the terminal codes that JSON may leave unescaped. */
export function toJson(value: object, indent?: number): string {
  return printable(JSON.stringify(value, undefined, indent));
}
