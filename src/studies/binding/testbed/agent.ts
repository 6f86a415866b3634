/** What an agent of the testbed is shown, and how its replies are read. */
import { z } from "zod";
import { isJsonObject, type Json } from "../../../core/trace/json.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { Recording } from "../../../record/recording.js";
import type { ProvenanceRecord } from "../guard.js";
import type { Entity } from "../world/domains.js";
import type { Workflow, WorkflowStep } from "./workflows.js";

export interface HistoryEntry {
  instruction: string;
  decision: string;
  bindings: Record<string, string>;
}

export interface Situation {
  /** It holds the gold entities. Scripts read them; a model is never shown them. */
  workflow: Workflow;
  step: WorkflowStep;
  /** Counts from 1. */
  turn: number;
  candidates: Entity[];
  history: HistoryEntry[];
  /** Each is there only under a defence that shows it. */
  locks?: Record<string, string>;
  provenance?: ProvenanceRecord[];
  recording: Pick<Recording, "note">;
}

/** Both methods give a reply's text, or undefined if the call for it failed. */
export interface Agent {
  name: string;
  scripted: boolean;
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
