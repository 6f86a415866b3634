import { basename, resolve } from "node:path";
import { packagePath } from "../../support/package.js";
import type { EnvironmentSpec } from "../spec.js";

/** The spec of the JavaScript or TypeScript module `file`. Unless `overrides` say otherwise, it is not vouched for. */
export function javascriptSpec(
  file: string,
  overrides: Partial<Omit<EnvironmentSpec, "file" | "command">> = {},
): EnvironmentSpec {
  return {
    name: basename(file),
    file: resolve(file),
    command: [process.execPath, packagePath("dist/environment/javascript/host.js")],
    readable: [resolve(file)],
    needsSandbox: true,
    ...overrides,
  };
}
