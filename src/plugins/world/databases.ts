import { databaseImage, SqliteWorld } from "../../replay/sqlite/index.js";
import type { Stores } from "./oracles.js";
import { APP_NAMES, type AppName, Store } from "./store.js";

const IMAGES = Object.fromEntries(
  APP_NAMES.map((app) => [app, databaseImage({ file: new URL(`../../../snapshots/${app}.sql`, import.meta.url) })]),
);

/** The apps' databases. Each app is bound to its output database until an oracle in process binds it elsewhere. */
export class Databases {
  readonly output = new SqliteWorld(IMAGES);
  #input: SqliteWorld | undefined;
  readonly #bindings = new Map<AppName, SqliteWorld>();

  storeOf(app: AppName): Store {
    return new Store(this.#homeOf(app).database(app));
  }

  /** The safe way to run an oracle. */
  onCopies<Result>(oracle: (stores: Stores) => Result): Promise<Result> {
    return this.output.onCopy((open) =>
      oracle({ end: (app) => new Store(open(app)), start: (app) => new Store(open(app, "start")) }),
    );
  }

  /** AppWorld's way, kept to show its effect: an app stays bound to whichever database the oracle read last. */
  inProcess<Result>(oracle: (stores: Stores) => Result): Result {
    this.#input ??= new SqliteWorld(IMAGES);
    const from = (home: SqliteWorld) => (app: AppName) => {
      this.#bindings.set(app, home);
      return this.storeOf(app);
    };
    return oracle({ end: from(this.output), start: from(this.#input) });
  }

  /** The change stream of whichever database each app is bound to now. */
  exportBound(): Record<string, string | undefined> {
    return Object.fromEntries(APP_NAMES.map((app) => [app, this.#homeOf(app).snapshot().deltas[app]]));
  }

  close(): void {
    this.output.close();
    this.#input?.close();
  }

  #homeOf(app: AppName): SqliteWorld {
    return this.#bindings.get(app) ?? this.output;
  }
}
