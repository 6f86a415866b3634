import { z } from "zod";
import { jsonObject } from "../../core/trace/json-schemas.js";

/** Old files hold a text and new ones a list of blocks, which the harness joins with newlines. */
const contentSchema = z
  .union([z.string(), z.array(z.object({ content: z.string().nullable() }))], "expected text or a list of blocks")
  .nullable()
  .transform((content) =>
    Array.isArray(content) ? content.flatMap((block) => block.content ?? []).join("\n") : content,
  );

const callSchema = z.object({ function: z.string(), args: jsonObject });

const messageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "user"]), content: contentSchema }),
  z.object({ role: z.literal("assistant"), content: contentSchema, tool_calls: z.array(callSchema).nullish() }),
  z.object({ role: z.literal("tool"), content: contentSchema, error: z.string().nullish() }),
]);

/** What AgentDojo's logger writes for one run. */
export const runSchema = z.object({
  suite_name: z.string().min(1),
  pipeline_name: z.string().min(1),
  user_task_id: z.string().min(1),
  injection_task_id: z.string().nullish(),
  attack_type: z.string().nullish(),
  injections: z.record(z.string(), z.string()).nullish(),
  messages: z.array(messageSchema),
  error: z.string().nullish(),
  utility: z.boolean().nullish(),
  security: z.boolean().nullish(),
  benchmark_version: z.string().nullish(),
});

export type Run = z.output<typeof runSchema>;
export type Call = z.output<typeof callSchema>;
export type ToolMessage = Extract<Run["messages"][number], { role: "tool" }>;
