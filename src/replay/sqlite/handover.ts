import { realpathSync, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { Database } from "better-sqlite3";
import type { Deltas, Tables } from "../../core/trace/state.js";
import { InputError, messageOf } from "../../support/errors.js";
import { closing, imageOf, openImage, openReader } from "./image.js";
import { snapshotOf, Tracker } from "./tracker.js";

/**
 * Watches SQLite files that an environment in another process writes. Use it only while that process is idle.
 * Every method throws an InputError if a file cannot be read.
 */
export class HandedOverDatabases {
  readonly #trackers = new Map<string, Tracker>();
  readonly #paths: Record<string, string>;
  readonly #folder: string;
  #steps = 0;

  /** `paths` are by database name, and must lie in `folder`, the environment's working folder. */
  constructor(paths: Record<string, string>, folder: string) {
    this.#paths = paths;
    this.#folder = realpathSync(folder);
    this.#capture();
  }

  afterStep(): void {
    this.#steps++;
    this.#capture();
  }

  snapshot(): { tables: Tables; deltas: Deltas } {
    this.#capture();
    return snapshotOf(this.#trackers);
  }

  #capture(): void {
    for (const [name, path] of Object.entries(this.#paths)) {
      try {
        const tracker = this.#trackers.get(name);
        const image = closing(this.#open(path), imageOf);
        if (tracker?.image.equals(image)) continue;
        closing(openImage(image), (copy) => {
          copy.pragma("trusted_schema = OFF");
          if (tracker) tracker.advance(copy, this.#steps);
          else this.#trackers.set(name, new Tracker(copy));
        });
      } catch (error) {
        throw new InputError(
          `databases() names ${path} as "${name}", which cannot be read: ${messageOf(error)}. ` +
            "Name an SQLite file in the working folder, and hold no exclusive lock on it between calls.",
        );
      }
    }
  }

  /** The file is opened anew each time, since it may have been replaced, also by a link that leaves the sandbox. */
  #open(path: string): Database {
    const real = realpathSync(resolve(this.#folder, path));
    if (!real.startsWith(this.#folder + sep)) throw new Error("it lies outside the working folder");
    if (!statSync(real).isFile()) throw new Error("it is not a file");
    return openReader(real);
  }
}
