import type { EnvironmentProvider } from "../spec.js";
import { FOLDER_SETTING } from "./plan.js";

/** The MCP server that the user names with --mcp. An archive says at most where its folder lay, never what to run. */
export const mcpProvider: EnvironmentProvider = {
  name: "mcp",
  runtimeSettings: [FOLDER_SETTING],
  archivedSettings: [FOLDER_SETTING],
  resolve: async ({ settings }, options) => (await import("./resolve.js")).mcpSpec(settings, options),
};
