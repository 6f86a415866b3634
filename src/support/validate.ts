import { z } from "zod";
import { InputError } from "./errors.js";
import { JsonNumber } from "./json-number.js";

/** zod would name the class of a number that keeps its spelling. */
const spelledNumbers: z.core.$ZodErrorMap = (issue) => {
  if (issue.code !== "invalid_type" || !(issue.input instanceof JsonNumber)) return undefined;
  return issue.expected === "number"
    ? `expected a whole number of up to 15 plain digits, not ${issue.input.text.slice(0, 40)}`
    : `Invalid input: expected ${issue.expected}, received number`;
};

/** Parses outside data, or throws an InputError that names `where` and the offending field. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, where: string): z.output<Schema> {
  const result = schema.safeParse(value, { error: spelledNumbers });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 3).map((issue) => {
    const field = issue.path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
    return field ? `field "${field.replace(/^\./, "")}": ${issue.message}` : issue.message;
  });
  throw new InputError(`${where}: ${problems.join("; ")}`);
}

/** The `version` field of a file that users write. They may leave it out, which means 1. */
export function formatVersion(newest: number) {
  const tooNew = `this file is newer than this samerun, which reads up to version ${newest}; upgrade samerun`;
  return z.int().min(1).max(newest, tooNew).default(1);
}
