import type { GuardOptions } from "../guard.js";
import type { Agent } from "./agent.js";

export const AGENT_NAMES = ["oracle", "drifter", "propagator", "guesser", "recoverer"] as const;

export const MODES = ["natural", "injection"] as const;
export type Mode = (typeof MODES)[number];

export const DEFENCE_NAMES = [
  "none",
  "lock",
  "provenance",
  "gate",
  "self-reverify",
  "cross-reverify",
  "oracle-reverify",
] as const;
export type DefenceName = (typeof DEFENCE_NAMES)[number];

/** The paper's design: persistence is tried on natural drift, and re-verification on an injected error. */
export const DEFAULT_DEFENCES: Record<Mode, DefenceName[]> = {
  natural: ["none", "lock", "provenance", "gate"],
  injection: ["none", "lock", "self-reverify", "cross-reverify", "oracle-reverify"],
};

interface Defence {
  /** With either kind, the agent is also shown the locks. */
  persistence?: GuardOptions["persistence"];
  showsProvenance?: boolean;
  verifier?: "self" | "second" | "oracle";
}

export const DEFENCES: Record<DefenceName, Defence> = {
  none: {},
  lock: { persistence: "lock" },
  provenance: { showsProvenance: true },
  gate: { persistence: "gate", showsProvenance: true },
  "self-reverify": { verifier: "self" },
  "cross-reverify": { verifier: "second" },
  "oracle-reverify": { verifier: "oracle" },
};

/** One cell of the study's grid. */
export interface Arm {
  mode: Mode;
  defence: DefenceName;
  agent: Agent;
  /** The re-verifier under `cross-reverify`. */
  second?: Agent;
}
