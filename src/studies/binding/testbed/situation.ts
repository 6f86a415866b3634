/** What an agent of the testbed has before it at a step. */
import type { Recording } from "../../../record/recording.js";
import type { ProvenanceRecord } from "../guard.js";
import type { Entity } from "../world/domains.js";
import type { Workflow, WorkflowStep } from "./workflows.js";

export interface HistoryEntry {
  instruction: string;
  decision: string;
  tool?: string;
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
