import type { EnvironmentProvider, Plugin } from "../../plugin.js";

const provider: EnvironmentProvider = {
  name: "world",
  resolve: () => ({
    name: "built-in world",
    file: new URL("../../../dist/plugins/world/environment.js", import.meta.url),
    // Cells run in QuickJS, which reaches nothing but the apps.
    needsSandbox: false,
    reuseThread: true,
  }),
};

export const world: Plugin = { name: "world", apiVersion: 1, environments: [provider] };
