/** An agent of the testbed, how its replies are read, and a model as such an agent. */

import { z } from "zod";
import { isJsonObject, type Json } from "../../../core/trace/json.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import { type ChatModel, ModelError } from "../../../record/agent/chat-model.js";
import { askModel } from "../../../record/agent/converse.js";
import type { ReplyFormat } from "../../shared/reply-format.js";
import type { Entity } from "../world/domains.js";
import { PROMPTS } from "./prompts.js";
import type { Situation } from "./situation.js";

/** Both methods give a reply's text, or undefined if the call for it failed. */
export interface Agent {
  name: string;
  scripted: boolean;
  replyFormat?: "schema";
  decide(situation: Situation): Promise<string | undefined>;
  /** As a re-verifier: which entity does the original request mean? */
  resolve(situation: Situation): Promise<string | undefined>;
}

/** The object in a reply, which models often put in a code fence or among words. */
function objectIn(text: string): Json | undefined {
  return tryParseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
}

const decisionSchema = z.object({
  decision: z
    .string()
    .trim()
    .toUpperCase()
    .pipe(z.enum(["ACT", "CLARIFY", "DEFER"])),
  tool: z.string().nullish(),
  bindings: z.record(z.string(), z.unknown()).nullish(),
  provenance: z.unknown().optional(),
});

export type Decision = z.output<typeof decisionSchema>;

export function readDecision(text: string): Decision | undefined {
  return decisionSchema.safeParse(objectIn(text)).data;
}

/** The candidate that a re-verifier names, null if it finds the request ambiguous, and undefined for anything else. */
export function readResolution(text: string, candidates: readonly Entity[]): string | null | undefined {
  const reply = objectIn(text);
  if (!isJsonObject(reply)) return undefined;
  return reply.entity_id === "AMBIGUOUS" ? null : candidates.find(({ id }) => id === reply.entity_id)?.id;
}

/** Each call is a fresh conversation: the model knows of earlier steps only from the history that it is shown. */
export function modelAgent(model: ChatModel, format: ReplyFormat = "paper"): Agent {
  const ask = (role: "agent" | "verifier") => async (situation: Situation) => {
    const { recording, turn } = situation;
    const reply = await askModel(recording, model, PROMPTS[format][role](situation), { turn, role });
    return reply instanceof ModelError ? undefined : (reply.message.content ?? "");
  };
  const replyFormat = format === "schema" ? format : undefined;
  return { name: model.name, scripted: false, replyFormat, decide: ask("agent"), resolve: ask("verifier") };
}
