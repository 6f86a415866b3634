/** The format of a probe file. */
import { z } from "zod";
import { stringifyJson } from "../../core/trace/json.js";
import { anyJson, jsonObject } from "../../core/trace/json-schemas.js";
import { parseTime } from "../../core/trace/time.js";
import type { Action } from "../../core/trace/trace.js";
import { formatVersion } from "../../support/validate.js";

const text = z.string().min(1);
const variable = z.string().regex(/^[a-z_]\w*$/i, "expected the name of a variable");

/** A union would only say that nothing fits, so the fields are optional and this names the choice. */
function oneOf(...keys: string[]) {
  return z.refine<Record<string, unknown>>(
    (value) => keys.filter((key) => value[key] !== undefined).length === 1,
    `give exactly one of ${keys.map((key) => `"${key}"`).join(", ")}`,
  );
}

const actionFields = { cell: text.optional(), tool: text.optional(), arguments: jsonObject.optional() };

const move = z
  .strictObject({ ...actionFields, mayFail: z.boolean().optional() })
  .check(oneOf("cell", "tool"))
  .refine((each) => !(each.cell && each.arguments), 'a cell takes no "arguments"');

const intervention = z
  .strictObject({
    ...actionFields,
    seed: z.int().optional(),
    entropy: z.int().optional(),
    clock: z
      .string()
      .refine((time) => time === "pinned" || parseTime(time) !== undefined, 'expected "pinned" or an ISO time')
      .optional(),
    bind: variable.optional(),
    to: variable.optional(),
    value: anyJson.optional(),
    invoke: text.optional(),
  })
  .check(oneOf("seed", "entropy", "clock", "bind", "invoke", "cell", "tool"))
  .refine(
    ({ bind, to, value }) => [to, value].filter((each) => each !== undefined).length === (bind ? 1 : 0),
    '"bind" goes with one of "to" and "value"',
  )
  .refine((each) => !each.arguments || each.tool || each.invoke, '"arguments" go with "tool" or "invoke"');

const interventions = z.array(intervention).default([]);

const side = z.strictObject({
  name: text.optional(),
  control: text.default("N"),
  /** Added to the pair's repetition, so that two sides can be two repetitions of one control. */
  repetitionOffset: z.int().min(0).max(100).default(0),
  do: interventions,
});

const arms = z
  .array(z.strictObject({ name: text, do: interventions }))
  .min(1)
  .refine((all) => new Set(all.map((arm) => arm.name)).size === all.length, "two arms have the same name");

const program = z
  .strictObject({
    qualify: z.strictObject({ contract: text.default("primary"), equalRows: z.boolean().default(true) }),
    at: z.union([z.literal("end"), z.int().min(0)], 'expected "end" or a number of steps'),
    sides: z.tuple([side, side]),
    setup: z.array(intervention),
    arms,
    continuation: z.array(move).min(1),
  })
  .partial();

export const probeFile = program
  .extend({
    version: formatVersion(1),
    name: z.string().regex(/^[a-z][\w.-]*$/i, "expected a short name of letters, digits, - and _"),
    kind: z.enum(["continuation", "export", "search"]).default("continuation"),
    description: z.string().default(""),
    scope: z.string().optional(),
    cases: z.array(text).min(1).optional(),
    /** For `export`. */
    controls: z.array(text).min(1).optional(),
    /** For `search`. */
    budget: z.int().min(1).optional(),
    seed: z.int().optional(),
    environments: z.record(z.string(), program).default({}),
  })
  .superRefine((file, context) => {
    const programs = [file, ...Object.values(file.environments)];
    const refuse = (field: string, message: string) => context.addIssue({ code: "custom", path: [field], message });
    if (file.kind === "continuation" && !programs.some((each) => each.continuation)) {
      refuse("continuation", 'expected a list such as [{"tool": "…", "arguments": {}}] or [{"cell": "…"}]');
    }
    for (const field of UNUSED[file.kind]) {
      if (programs.some((each) => field in each)) refuse(field, `a probe of the kind "${file.kind}" has none`);
    }
  });

const UNUSED = {
  continuation: ["controls", "budget", "seed"],
  export: ["at", "sides", "setup", "arms", "continuation", "budget", "seed"],
  search: ["arms", "continuation", "controls"],
};

export type ProbeFile = z.output<typeof probeFile>;
export type Program = Required<z.output<typeof program>>;
export type Side = z.output<typeof side>;
export type Intervention = z.output<typeof intervention>;
/** One action of a continuation, as a file spells it. */
export type Move = z.output<typeof move>;

export function actionOf({ cell, tool = "", arguments: values = {} }: Move): Action {
  return cell === undefined ? { kind: "call", tool, arguments: stringifyJson(values) } : { kind: "cell", code: cell };
}

/** As it would be typed into `samerun shell`. */
export function actionText(action: Action): string {
  return action.kind === "cell" ? action.code : `${action.tool} ${action.arguments}`;
}
