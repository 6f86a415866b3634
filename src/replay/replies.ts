/** Checks what a host sends, once, so that nothing later trips over an environment's odd answer. */
import { z } from "zod";
import type { Censor, Operation, Operations } from "../core/environment/protocol.js";
import { JsonSyntaxError, NestingError, parseJson } from "../core/trace/parse-json.js";
import { limitOf } from "../support/input-limits.js";

/** The built-in parser is several times faster than ours, but knows neither NaN nor the limit on nesting. */
function isPlainlyValid(text: string): boolean {
  if ((text.match(/[[{]/g)?.length ?? 0) > limitOf("nesting")) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The error of a text that is not JSON, or is nested too deeply. */
function faultIn(text: string): JsonSyntaxError | undefined {
  if (isPlainlyValid(text)) return undefined;
  try {
    parseJson(text);
    return undefined;
  } catch (error) {
    if (error instanceof JsonSyntaxError) return error;
    throw error;
  }
}

const jsonText = z.string().superRefine((text, context) => {
  const fault = faultIn(text);
  if (!fault) return;
  const isTooDeep = fault instanceof NestingError;
  const message = isTooDeep ? fault.reason : `not JSON text: ${fault.reason}`;
  context.addIssue({ code: "custom", message, params: { isTooDeep } });
});

/** Plain text stands for a JSON string. */
const jsonOrPlainText = z
  .string()
  .transform((text) => {
    const fault = faultIn(text);
    return fault && !(fault instanceof NestingError) ? JSON.stringify(text) : text;
  })
  .pipe(jsonText);

/** Python's None arrives as null, and means what leaving the field out means. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();

/** zod's own records drop a key named `__proto__`, which would hide a table or a part of that name. */
const recordOf = (member: z.ZodType) =>
  z
    .custom<object>((value) => typeof value === "object" && value !== null && !Array.isArray(value), "not an object")
    .transform((record) => new Map(Object.entries(record)))
    .pipe(z.map(z.string(), member))
    .transform((members) => Object.fromEntries(members));

const table = z
  .object({ form: z.enum(["rows", "value"]), json: optional(jsonText), fingerprint: optional(z.string()) })
  .refine(({ json, fingerprint }) => (json ?? fingerprint) !== undefined, "a table without json or a fingerprint");

const flag = z.union([z.boolean(), z.number()]).transform(Boolean);

const verdict = z.object({
  success: z.boolean(),
  passed: optional(z.int()),
  failed: optional(z.int()),
  total: optional(z.int()),
  parts: optional(recordOf(z.union([z.boolean(), z.number(), z.string()], "not a flag, a number or a text"))),
  tests: optional(z.array(z.object({ name: z.string(), passed: z.boolean() }))),
  diagnostics: optional(jsonOrPlainText),
});

const command = z.object({
  exitCode: z.int(),
  submitted: optional(z.string()),
  lacked: optional(z.array(z.object({ reason: z.string(), sign: optional(z.string()) }))),
});

/** Only the members that an environment supplies. The rest of a reply is the host's own work. */
const RESULTS: Partial<Record<Operation, { method: string; schema: z.ZodType }>> = {
  step: {
    method: "stepDetails",
    schema: z.looseObject({
      output: z.string(),
      failed: optional(flag),
      exception: optional(z.string()),
      timedOut: optional(flag),
      command: optional(command),
      requests: optional(z.array(z.object({ request: jsonText, status: optional(z.number()) }))),
    }),
  },
  snapshot: {
    method: "state() or snapshot",
    schema: z.looseObject({
      tables: optional(recordOf(table.nullable())),
      deltas: optional(recordOf(z.string())),
      explicitDeltas: optional(recordOf(z.string())),
    }),
  },
  verdict: { method: "verdict", schema: z.looseObject({ verdict: optional(verdict) }) },
  decode: { method: "decode", schema: z.looseObject({ decoded: optional(jsonOrPlainText) }) },
  invoke: { method: "invoke", schema: z.looseObject({ value: optional(jsonText) }) },
};

/** The result of an operation on the environment in `file`, or the censor that ends its attempt. */
export function checkResult<Op extends Operation>(
  op: Op,
  sent: unknown,
  file: string,
): { result: Operations[Op]["result"] } | { censor: Censor } {
  const expected = RESULTS[op];
  const parsed = expected?.schema.safeParse(sent);
  const issue = parsed?.error?.issues[0];
  if (!issue) return { result: (parsed?.data ?? sent) as Operations[Op]["result"] };
  const fault = `${file}: in what ${expected?.method}() gave, ${issue.path.join(".")} is wrong: ${issue.message}`;
  if (issue.code === "custom" && issue.params?.isTooDeep) return { censor: { ending: "resource", reason: fault } };
  return {
    censor: {
      ending: "infrastructure",
      reason: `${fault}. See docs/reference/environment.md for its form.`,
      setup: true,
    },
  };
}
