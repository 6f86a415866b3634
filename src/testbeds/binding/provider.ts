import { javascriptSpec } from "../../environment/javascript/spec.js";
import type { EnvironmentProvider } from "../../environment/spec.js";
import { packagePath } from "../../support/package.js";

export const bindingProvider: EnvironmentProvider = {
  name: "binding-testbed",
  async resolve() {
    const file = packagePath("dist/testbeds/binding/environment.js");
    return javascriptSpec(file, { name: "binding-testbed", needsSandbox: false });
  },
};
