import type { Opened } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import { InputError } from "../support/errors.js";
import { type HostSession, quiet } from "./host-session.js";
import { HandedOverDatabases } from "./sqlite/handover.js";

/** Decides where and when a call is sent. `call` is the method's name and its arguments. */
export type Forward = <Result>(send: (session: Session) => Promise<Result>, call: unknown[]) => Promise<Result>;

/** A session whose calls all pass through `forward`, except those that `overrides` implements itself. */
export function wrapSession(
  inner: Pick<Session, "methods" | "started" | "end">,
  forward: Forward,
  overrides: Partial<Session> = {},
): Session {
  return {
    methods: inner.methods,
    started: inner.started,
    step: (action) => forward((session) => session.step(action), ["step", action]),
    snapshot: () => forward((session) => session.snapshot(), ["snapshot"]),
    verdict: (options) => forward((session) => session.verdict(options), ["verdict", options]),
    decode: () => forward((session) => session.decode(), ["decode"]),
    set: (changes) => forward((session) => session.set(changes), ["set", changes]),
    invoke: (name, json) => forward((session) => session.invoke(name, json), ["invoke", name, json]),
    inspect: (name, json) => forward((session) => session.inspect(name, json), ["inspect", name, json]),
    reopen: (start) => forward((session) => session.reopen(start), ["reopen", start]),
    end: () => inner.end(),
    ...overrides,
  };
}

/** Gives a function that starts each piece of work only when the one before it has succeeded. */
export function takingTurns() {
  let last: Promise<unknown> = Promise.resolve();
  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = last.then(work);
    last = result;
    return quiet(result);
  }
  return { inTurn, settled: () => last.catch(() => {}) };
}

/**
 * Adds the rows and change streams of the SQLite files that an environment hands over. They are read from outside
 * between calls, so each call waits for the one before it.
 */
export function watchingDatabases(session: HostSession): Session {
  if (!session.methods.includes("databases")) return session;
  const { host } = session;
  let databases: HandedOverDatabases | undefined;
  const turns = takingTurns();

  function asSetupFault(error: unknown): never {
    if (!(error instanceof InputError)) throw error;
    throw new Censored({
      ending: "infrastructure",
      reason: `${host.request.spec.file}: ${error.message}`,
      setup: true,
    });
  }
  const inTurn = <Result>(work: () => Promise<Result>) => turns.inTurn(() => work().catch(asSetupFault));

  function watch(opened: Opened): Opened {
    const files = Object.entries(opened.databases ?? {}).map(([name, path]) => [name, host.launch.outsidePath(path)]);
    databases = new HandedOverDatabases(Object.fromEntries(files), host.scratch.root);
    return opened;
  }

  return wrapSession(session, (send) => inTurn(() => send(session)), {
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
    end: () => turns.settled().then(() => session.end()),
  });
}
