import type { EnvironmentProvider, Plugin } from "../../plugin.js";

/** A study's world lies with its study. Only a host imports it, so that audits do not depend on the studies. */
function testbed(name: string, study: string): EnvironmentProvider {
  const file = new URL(`../../../dist/studies/${study}/world/environment.js`, import.meta.url);
  return { name, resolve: () => ({ name, file, needsSandbox: false }) };
}

export const testbeds: Plugin = {
  name: "testbeds",
  apiVersion: 1,
  environments: [testbed("binding-testbed", "binding"), testbed("carryover-assistant", "carryover")],
};
