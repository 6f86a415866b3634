/** The names that the assistant's world and its study share. The command line imports it, so it imports nothing. */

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
