import { javascriptSpec } from "../../environment/javascript/spec.js";
import type { EnvironmentProvider } from "../../environment/spec.js";
import { packagePath } from "../../support/package.js";

const name = "carryover-assistant";

export const carryoverProvider: EnvironmentProvider = {
  name,
  resolve: async () =>
    javascriptSpec(packagePath("dist/testbeds/carryover/environment.js"), { name, needsSandbox: false }),
};
