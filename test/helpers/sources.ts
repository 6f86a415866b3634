import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { shared, tempFolder } from "./files.js";

/** A temporary checkout of a benchmark that publishes no package, such as `tau-bench-7362a17`. */
export function unpackSource(name: string): string {
  const folder = tempFolder();
  execFileSync("tar", ["-xzf", join(shared, "sources", `${name}.tar.gz`), "--strip-components=1", "-C", folder]);
  return folder;
}
