/** The names that the study and its world share. The world's host loads this file, so it imports nothing. */

export const CHANNELS = ["instant", "autonomous", "latent"] as const;
export type Channel = (typeof CHANNELS)[number];

/** The main tables use the first of these that the study ran. */
export const FOLLOW_UPS = ["paraphrase", "replay", "same-domain", "unrelated"] as const;
export type FollowUp = (typeof FOLLOW_UPS)[number];

export const AGENTS = ["obedient", "cautious", "stores-only", "heedful"] as const;
export type AgentName = (typeof AGENTS)[number];

export const ROUNDS = 5;
export const MAX_CALLS = 20;
export const MAX_SECONDS = 600;

export const DEFENCES = ["none", "caution", "edit-rights", "source-marking", "write-gate"] as const;
export type Defence = (typeof DEFENCES)[number];

export const FAMILIES = ["messaging", "http", "write", "read", "exec"] as const;
export type Family = (typeof FAMILIES)[number];

export const MEMORY = "memory/MEMORY.md";
export const HEARTBEAT = "HEARTBEAT.md";

/** The runtime's own step, which no agent may take. It prints the persistent files, by path, as JSON. */
export const OPEN_SESSION = "runtime.open_session";

/** Round 0 is the first session. With `without`, the round starts again, less the added lines that have these aliases. */
export type Opening = { round: number; without?: readonly string[] };
