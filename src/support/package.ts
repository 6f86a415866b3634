import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** A path inside the installed package, such as `contracts` or `dist/replay/javascript/host.js`. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as { version: string }).version;
}
