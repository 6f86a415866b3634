/** The setting that names the path at which the server saw its folder when the run was recorded. */
export const FOLDER_SETTING = "mcp_folder";

/** What the host needs to start a server. It travels as JSON on the host's command line. */
export interface ServerPlan {
  /** The program's absolute path and its arguments. */
  words: string[];
  variables: Record<string, string>;
  /** The starting folder, and the path at which the server and the archive know its copy. */
  folder?: { start: string; path: string };
  /** The program and the scripts that the command names. */
  sources: string[];
}
