import { dirname, resolve } from "node:path";
import type { Adapter } from "../../core/environment/protocol.js";

/** The other file of the user's that the host imports, if there is one. */
export function contextFileOf(file: string, adapter?: Adapter): string | undefined {
  return adapter?.context && resolve(dirname(file), adapter.context.file);
}
