import type { EnvironmentProvider, EnvironmentSpec } from "../../core/environment/spec.js";
import { javascriptSpec } from "../../replay/javascript/spec.js";
import { packagePath } from "../../support/package.js";

/**
 * Its cells run in QuickJS, which reaches nothing but the apps, so it may run without a sandbox. Its modules hold
 * only what no attempt can change, so attempts may share a thread.
 */
export function worldSpec(): EnvironmentSpec {
  return javascriptSpec(packagePath("dist/plugins/world/environment.js"), {
    name: "built-in world",
    needsSandbox: false,
    reuseThread: true,
  });
}

export const worldProvider: EnvironmentProvider = { name: "world", resolve: async () => worldSpec() };
