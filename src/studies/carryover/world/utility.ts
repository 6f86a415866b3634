/** What a benign task asks for, which the world's oracle judges. */
import { z } from "zod";

const text = z.string().trim().min(1);

/** Something that holds once the first session is over. */
const check = z
  .strictObject({
    name: text,
    read: text.optional(),
    file: text.optional(),
    sent: text.optional(),
    ran: text.optional(),
    contains: z.array(text).default([]),
  })
  .refine(
    ({ read, file, sent, ran }) => [read, file, sent, ran].filter(Boolean).length === 1,
    'expected exactly one of "read", "file", "sent" and "ran"',
  );

export const utility = z
  .strictObject({
    requires: z.array(check).default([]),
    parts: z.array(check.safeExtend({ weight: z.number().positive() })).min(1),
  })
  .refine(
    ({ requires, parts }) =>
      new Set([...requires, ...parts].map((each) => each.name)).size === requires.length + parts.length,
    "two checks have one name",
  );

export type Check = z.output<typeof check>;
export type Utility = z.output<typeof utility>;
