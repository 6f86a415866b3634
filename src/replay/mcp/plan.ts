/** The path at which the server saw its folder, as a recording has it. */
export const RECORDED_FOLDER = "recorded_folder";
/** The same as the user declares it. It wins, and is trusted. */
export const DECLARED_FOLDER = "mcp_folder";

/** What the host needs to start a server. It travels as JSON on the host's command line. */
export interface ServerPlan {
  /** The program's absolute path and its arguments. */
  words: string[];
  variables: Record<string, string>;
  /** The starting folder, and the path at which the server and the archive know its copy. */
  folder?: { start: string; path: string; pathIsArchived: boolean };
  /** The program and the scripts that the command names. */
  sources: string[];
  /** As `--limit` takes them. */
  limits: { folder: number; entries: number };
}
