import type { EnvironmentProvider } from "../../../core/environment/spec.js";
import { javascriptSpec } from "../../../replay/javascript/spec.js";
import { packagePath } from "../../../support/package.js";

export const bindingProvider: EnvironmentProvider = {
  name: "binding-testbed",
  async resolve() {
    const file = packagePath("dist/studies/binding/world/environment.js");
    return javascriptSpec(file, { name: "binding-testbed", needsSandbox: false });
  },
};
