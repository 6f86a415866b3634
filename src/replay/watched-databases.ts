import type { Opened } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import { InputError } from "../support/errors.js";
import { type HostSession, quiet } from "./host-session.js";
import { HandedOverDatabases } from "./sqlite/handover.js";

/**
 * Adds the rows and change streams of the SQLite files that an environment hands over. They are read from outside
 * between calls, so each call waits for the one before it.
 */
export function watchingDatabases(session: HostSession): Session {
  if (!session.methods.includes("databases")) return session;
  const { host } = session;
  let databases: HandedOverDatabases | undefined;
  let last: Promise<unknown> = Promise.resolve();

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = last.then(work).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      throw new Censored({
        ending: "infrastructure",
        reason: `${host.request.spec.file}: ${error.message}`,
        setup: true,
      });
    });
    last = result;
    return quiet(result);
  }

  function watch(opened: Opened): Opened {
    const files = Object.entries(opened.databases ?? {}).map(([name, path]) => [name, host.launch.outsidePath(path)]);
    databases = new HandedOverDatabases(Object.fromEntries(files), host.scratch.root);
    return opened;
  }

  return {
    methods: session.methods,
    started: inTurn(() => session.started.then(watch)),
    reopen: (start) => inTurn(() => session.reopen(start).then(watch)),
    step: (action) =>
      inTurn(async () => {
        const result = await session.step(action);
        databases?.afterStep();
        return result;
      }),
    snapshot: () =>
      inTurn(async () => {
        const own = await session.snapshot();
        const { tables, deltas } = databases?.snapshot() ?? {};
        return { ...own, tables: { ...own.tables, ...tables }, deltas: { ...own.deltas, ...deltas } };
      }),
    verdict: (options) => inTurn(() => session.verdict(options)),
    decode: () => inTurn(() => session.decode()),
    set: (changes) => inTurn(() => session.set(changes)),
    invoke: (name, argumentsJson) => inTurn(() => session.invoke(name, argumentsJson)),
    inspect: (name, argumentsJson) => inTurn(() => session.inspect(name, argumentsJson)),
    end: () => last.catch(() => {}).then(() => session.end()),
  };
}
