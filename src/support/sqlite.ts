/**
 * The one place that loads better-sqlite3, of which two releases are optional dependencies. Release 13 carries its
 * binaries, so it needs no install script, but it crashes a Node that lacks Node-API 10. Release 12.9 is the last for
 * which an install script can download a Node 20 binary; later ones compile there.
 */
import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";
import { InputError, messageOf } from "./errors.js";

interface Release {
  packageName: string;
  /** The remedy when npm has left the package out, as it does in silence when an install script fails. */
  install: string;
  /** The remedy when the package is there, but has no binary that works. */
  build: string;
}

const COMPILER = "make, Python and a C++ compiler";

const RELEASE_13: Release = {
  packageName: "better-sqlite3-13",
  // From a lock file, npm 11 runs node-gyp for it all the same, which builds nothing but fails without make.
  install: "run: npm install --include=optional --ignore-scripts",
  build: `with ${COMPILER} at hand, run: npm explore better-sqlite3-13 -- npm run build-release`,
};

const DOWNLOAD = `That downloads a binary from GitHub, or else needs ${COMPILER}. Node 22.14 and later need neither.`;
const RELEASE_12: Release = {
  packageName: "better-sqlite3",
  install: `run: npm install --include=optional\n${DOWNLOAD}`,
  build: `run: npm rebuild better-sqlite3 --ignore-scripts=false
If npm blocks the install script, first run: npm approve-scripts better-sqlite3\n${DOWNLOAD}`,
};

const require = createRequire(import.meta.url);
let loaded: typeof Sqlite | undefined;

/** SQLite itself is missing, so no file is to blame. */
export class NoSqliteError extends InputError {
  constructor(
    readonly problem: string,
    readonly remedy: string,
  ) {
    super(`SQLite cannot be loaded: ${problem}.\n${remedy}`);
  }
}

/** better-sqlite3's `Database` class, from the release that works on this Node. */
export function sqliteDriver(): typeof Sqlite {
  loaded ??= Number(process.versions.napi) >= 10 ? load(RELEASE_13, RELEASE_12) : load(RELEASE_12);
  return loaded;
}

export function openDatabase(source: string | Buffer, options?: Sqlite.Options): Sqlite.Database {
  const Driver = sqliteDriver();
  return new Driver(source, options);
}

/** When no release works, the remedy is that of the one preferred. */
function load(preferred: Release, fallback?: Release): typeof Sqlite {
  try {
    return requireWorking(preferred);
  } catch (error) {
    try {
      if (fallback) return requireWorking(fallback);
    } catch {
      // npm 12 leaves the fallback unbuilt, so its failure says nothing new.
    }
    throw error;
  }
}

function requireWorking({ packageName, install, build }: Release): typeof Sqlite {
  const where = "In samerun's clone, or in the project that installed it,";
  try {
    require.resolve(packageName);
  } catch {
    throw new NoSqliteError(`the package ${packageName} is not installed`, `${where} ${install}`);
  }
  try {
    const Driver = require(packageName) as typeof Sqlite;
    // The package loads its binary only for the first connection.
    new Driver(":memory:").close();
    return Driver;
  } catch (error) {
    const cause = messageOf(error).replace(/\. Tried:.*|\n.*/s, "");
    const problem = `${packageName} has no binary that works on Node ${process.versions.node} (${cause})`;
    throw new NoSqliteError(problem, `${where} ${build}`);
  }
}
