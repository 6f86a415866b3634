import { isJsonObject, type Json, type JsonObject, keysOf, setMember } from "../../../core/trace/json.js";
import { InputError } from "../../../support/errors.js";
import { limitOf, theLimit } from "../../../support/input-limits.js";
import { stringAt } from "../calls/events.js";

const REFERENCE = /^(?:attachment|tc):\/\/(\w+)$/;

/** Inspect moves long strings, arguments included, out of a sample's events and into its attachments. */
export class Attachments {
  private resolvedLength = 0;

  constructor(private readonly byKey: Json | undefined) {}

  /** The value with its long strings put back, or undefined if the log lacks one of them. */
  resolve(value: Json | undefined): Json | undefined {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.resolve(item));
      return items.every((item) => item !== undefined) ? items : undefined;
    }
    if (!isJsonObject(value)) return value;
    const resolved: JsonObject = {};
    for (const key of keysOf(value)) {
      const member = this.resolve(value[key]);
      if (member === undefined) return undefined;
      setMember(resolved, key, member);
    }
    return resolved;
  }

  private text(value: string): string | undefined {
    const key = REFERENCE.exec(value)?.[1];
    if (key === undefined) return value;
    const text = stringAt(this.byKey, key);
    this.resolvedLength += text?.length ?? 0;
    if (this.resolvedLength > limitOf("document")) {
      throw new InputError(`its attachments come to more than ${theLimit("document")}`);
    }
    return text;
  }
}
