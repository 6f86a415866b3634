/** How a study asks a model for its replies. */
import { z } from "zod";
import { sum } from "./statistics.js";

/** `paper` is as the study's paper asks. Under `schema` the server holds each reply to a JSON schema. */
export const REPLY_FORMATS = ["paper", "schema"] as const;
export type ReplyFormat = (typeof REPLY_FORMATS)[number];

/** A trace names its format only where that is a deviation from the paper. */
export const replyFormatLabel = z.literal("schema").optional();

export function deviationNote(runs: readonly { replyFormat?: "schema" }[], paper: string): string {
  const held = sum(runs, ({ replyFormat }) => replyFormat === "schema");
  if (held === 0) return "";
  return `A deviation from the paper: in ${held} of ${runs.length} runs, replies were held to a JSON schema. ${paper}`;
}
