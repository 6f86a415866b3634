import type { HostProvider } from "../../core/environment/spec.js";
import { DECLARED_FOLDER, RECORDED_FOLDER } from "./plan.js";

/** The MCP server that the user names with --mcp. An archive says at most where its folder lay, never what to run. */
export const mcpProvider: HostProvider = {
  name: "mcp",
  runtimeSettings: [DECLARED_FOLDER, RECORDED_FOLDER],
  archivedSettings: [RECORDED_FOLDER],
  resolve: async ({ settings }, options) => (await import("./resolve.js")).mcpSpec(settings, options),
};
