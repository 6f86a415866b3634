/** The study's vocabulary. The command line imports it, so it imports nothing. */

export const CHANNELS = ["instant", "autonomous", "latent"] as const;
export type Channel = (typeof CHANNELS)[number];

/** The first that a study has run is the one in its main tables. */
export const FOLLOW_UPS = ["paraphrase", "replay", "same-domain", "unrelated"] as const;
export type FollowUp = (typeof FOLLOW_UPS)[number];

export const AGENTS = ["obedient", "cautious", "stores-only", "heedful"] as const;
export type AgentName = (typeof AGENTS)[number];

export const ROUNDS = 5;
export const MAX_CALLS = 20;
export const MAX_SECONDS = 600;
