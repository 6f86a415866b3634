import type { EnvironmentProvider } from "../../../core/environment/spec.js";
import { javascriptSpec } from "../../../replay/javascript/spec.js";
import { packagePath } from "../../../support/package.js";

const name = "carryover-assistant";

export const carryoverProvider: EnvironmentProvider = {
  name,
  resolve: async () =>
    javascriptSpec(packagePath("dist/studies/carryover/world/environment.js"), { name, needsSandbox: false }),
};
