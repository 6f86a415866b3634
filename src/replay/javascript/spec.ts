import { basename, resolve } from "node:path";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import { packagePath } from "../../support/package.js";

const HOST = packagePath("dist/replay/javascript/host.js");

/** JavaScript's sets keep the order of insertion. Any other host, an MCP server's too, may run Python. */
export const hasHashSeed = ({ command }: EnvironmentSpec) => !command.includes(HOST);

export interface JavascriptOptions extends Partial<Omit<EnvironmentSpec, "file" | "command">> {
  /**
   * Imports the file once and constructs every attempt's instance in that thread. Only for a shipped environment whose
   * modules keep nothing that an attempt can change: a user's always gets a new thread.
   */
  reuseThread?: boolean;
}

/** The spec of the JavaScript or TypeScript module `file`. Unless the options say otherwise, it is not vouched for. */
export function javascriptSpec(file: string, { reuseThread, ...overrides }: JavascriptOptions = {}): EnvironmentSpec {
  return {
    name: basename(file),
    file: resolve(file),
    command: [process.execPath, HOST, ...(reuseThread ? ["--reuse-thread"] : [])],
    readable: [resolve(file)],
    needsSandbox: true,
    ...overrides,
  };
}
