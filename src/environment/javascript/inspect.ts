/** Looks into an attempt's own thread, for `explain`. Imported only when asked for. */
import type { Operations } from "../protocol.js";
import type { EnvironmentClass } from "./instance.js";
import { toJson } from "./values.js";

export interface Inspected {
  Environment: EnvironmentClass;
  /** The live instance. */
  environment: object;
  /** The paths of the environment's own modules. Importing one again gives the loaded module. */
  modules: string[];
}

export async function inspect(
  name: string,
  _arguments: unknown,
  inspected: Inspected,
): Promise<Operations["inspect"]["result"]> {
  return name === "modules" ? { value: toJson(inspected.modules) } : { unknown: `no inspection is named ${name}` };
}
