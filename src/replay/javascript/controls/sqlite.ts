/** Sends SQLite's randomness and clock through the tape, on connections that the tools open themselves. */
import { intercept, Module } from "../builtins.js";
import { noteConnection } from "./memory-databases.js";
import { type Connection, defineFunctions, type SqliteSources } from "./sqlite-functions.js";
import type { TapedCall } from "./tape-player.js";

type Driver = new (path: string) => Connection;

export interface SqliteControls {
  /** Fills `bytes` with pinned ones, and gives the call if it is taped. */
  draw(api: string, bytes: Uint8Array): TapedCall | undefined;
  /** In milliseconds since the epoch. */
  now(api: string): number;
}

const MAGNITUDES = 2n ** 63n;
/** A connection gets its functions before the first of these, so that the tools can still define their own. */
const FIRST_USES = ["prepare", "exec", "pragma", "function", "aggregate", "loadExtension", "createTagStore"];

const drivers = new WeakSet<object>();

function sourcesOf(controls: SqliteControls): Omit<SqliteSources, "plain"> {
  return {
    random() {
      const bytes = Buffer.alloc(8);
      const call = controls.draw("sqlite.random", bytes);
      const pinned = bytes.readBigUInt64BE();
      const sign = call?.below(2n, pinned / MAGNITUDES) ?? pinned / MAGNITUDES;
      const magnitude = call?.below(MAGNITUDES, pinned % MAGNITUDES) ?? pinned % MAGNITUDES;
      return sign ? magnitude : -magnitude;
    },
    randomBytes(length) {
      const bytes = Buffer.alloc(length);
      controls.draw("sqlite.randomblob", bytes)?.fill(bytes);
      return bytes;
    },
    now: (name) => new Date(controls.now(`sqlite.${name}`)),
    readsOncePerStatement: true,
  };
}

function patchDriver(exported: unknown, controls: SqliteControls): void {
  const isDriver = typeof exported === "function" && typeof exported.prototype?.function === "function";
  if (!isDriver || drivers.has(exported)) return;
  drivers.add(exported);
  const settled = new WeakSet<object>();
  let plain: Connection | undefined;
  function openPlain(): Connection {
    plain ??= new (exported as Driver)(":memory:");
    settled.add(plain);
    return plain;
  }
  for (const name of FIRST_USES) {
    intercept(exported.prototype, name, (proceed, _, connection) => {
      if (!settled.has(connection)) {
        settled.add(connection);
        noteConnection(connection);
        defineFunctions(connection as Connection, { ...sourcesOf(controls), plain: openPlain });
      }
      return proceed();
    });
  }
  // node:sqlite can open a closed connection again, which then has lost its functions.
  intercept(exported.prototype, "open", (proceed, _, connection) => {
    const result = proceed();
    settled.delete(connection);
    return result;
  });
}

/** Covers node:sqlite, and each copy of better-sqlite3 that is loaded from now on. */
export function patchSqlite(controls: SqliteControls): void {
  intercept(Module.prototype, "_compile", (proceed, [, file], module) => {
    const result = proceed();
    if (String(file).includes("better-sqlite3")) patchDriver(Reflect.get(module, "exports"), controls);
    return result;
  });
  patchDriver(Reflect.get(process.getBuiltinModule("node:sqlite") ?? {}, "DatabaseSync"), controls);
}
