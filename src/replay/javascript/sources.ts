/** Finds out which modules a thread has loaded, and hashes those that are the environment's own. */
import { crypto, fileURLToPath, fs, intercept, Module, require } from "./builtins.js";

const HOST_FOLDER = fileURLToPath(new URL(".", import.meta.url));
const INSTALLED_PACKAGE = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+\//;
const MODULE_FILE = /\.(?:[cm]?js|json|wasm)$/;

interface SynchronousHooks {
  registerHooks?(hooks: {
    load(url: string, context: unknown, next: (url: string, context: unknown) => unknown): unknown;
  }): void;
}

/** Tells `loaded` the URL of each ES module. Hooks of the older kind would cost every attempt a second thread. */
function watchImports(loaded: (url: string) => void): void {
  const modules = Module as SynchronousHooks;
  if (modules.registerHooks) {
    modules.registerHooks({
      load(url, context, next) {
        loaded(url);
        return next(url, context);
      },
    });
    return;
  }
  // Releases without those hooks read each module, by its URL, through one of these two.
  for (const [owner, name] of [
    [fs.promises, "readFile"],
    [fs, "openSync"],
  ] as const) {
    intercept(owner, name, (proceed, [path]) => {
      if (path instanceof URL && MODULE_FILE.test(path.pathname)) loaded(path.href);
      return proceed();
    });
  }
}

function nameAndVersion(folder: string): [string, string][] {
  try {
    const { name, version } = JSON.parse(fs.readFileSync(`${folder}package.json`, "utf8"));
    return typeof name === "string" && typeof version === "string" ? [[name, version]] : [];
  } catch {
    // Node imports a folder that has no package.json, too.
    return [];
  }
}

export class Sources {
  private readonly imported = new Set<string>();
  private readonly hosts = new Set(Object.keys(require.cache));
  private readonly reported = new Set<string>();
  /** The environment may itself lie in an installed package, as the built-in one does. */
  private readonly ownPackage: string | undefined;
  private readonly scratch = `${process.cwd()}/`;

  /** `elsewhere` gives the URLs that were loaded on another thread's behalf since it was last asked. */
  constructor(
    private readonly file: string,
    private readonly elsewhere: () => string[] = () => [],
  ) {
    this.ownPackage = INSTALLED_PACKAGE.exec(file)?.[0];
    this.imported.add(file);
    watchImports((url) => this.add(url));
  }

  /** The paths of the environment's own modules, ES and CommonJS. */
  paths(): string[] {
    return this.loaded().filter((path) => this.isOwn(path));
  }

  /** The version of each installed package that it loaded. */
  versions(): Record<string, string> {
    const folders = new Set(this.loaded().flatMap((path) => INSTALLED_PACKAGE.exec(path) ?? []));
    return Object.fromEntries([...folders].sort().flatMap(nameAndVersion));
  }

  /** SHA-256 of each module that no earlier call gave. */
  takeHashes(): Record<string, string> {
    const hashes: Record<string, string> = {};
    for (const path of this.paths()) {
      if (this.reported.has(path) || !fs.existsSync(path)) continue;
      this.reported.add(path);
      hashes[path] = crypto.createHash("sha256").update(fs.readFileSync(path)).digest("hex");
    }
    return hashes;
  }

  private loaded(): string[] {
    for (const url of this.elsewhere()) this.add(url);
    return [...new Set([...this.imported, ...Object.keys(require.cache)])].filter((path) => !this.hosts.has(path));
  }

  private add(url: string): void {
    if (url.startsWith("file:")) this.imported.add(fileURLToPath(url));
  }

  private isOwn(path: string): boolean {
    if (path === this.file) return true;
    if (path.startsWith(HOST_FOLDER) || (path.startsWith(this.scratch) && !this.file.startsWith(this.scratch)))
      return false;
    const installedIn = INSTALLED_PACKAGE.exec(path)?.[0];
    return installedIn === undefined || installedIn === this.ownPackage;
  }
}
