import type { Session } from "../core/environment/session.js";
import type { Action } from "../core/trace/trace.js";
import type { Runner, SessionRequest } from "../replay/runner.js";
import { sha256 } from "../support/hash.js";
import type { LiveEnvironment } from "./recording.js";

/** All of a session's runs count towards its time cap, so it is not reused without end. */
const RUNS_PER_SESSION = 200;

interface Lease {
  session: Session;
  /** Only runs with the same environment and conditions can follow one another in a session. */
  kind: string;
  runs: number;
}

/**
 * Sessions on an environment whose answers depend on its task and its actions alone, and which keeps nothing at module
 * level. A study's arms mostly make the same calls, so each history is run once, and runs share processes. An audit of
 * the traces takes neither short cut, and so checks both.
 */
export class DeterministicSessions {
  private readonly answers = new Map<string, unknown>();
  private readonly methods = new Map<string, readonly string[]>();
  private readonly idle: Lease[] = [];

  constructor(private readonly runner: Runner) {}

  async open(request: SessionRequest): Promise<LiveEnvironment> {
    const kind = JSON.stringify([request.spec.name, request.conditions]);
    let history = sha256(JSON.stringify([kind, request.task, request.settings]));
    let lease: Lease | undefined;
    /** Actions that were answered from memory, which the instance must catch up on before it is asked anything. */
    const owed: Action[] = [];

    const ask = async <Answer>(question: unknown, put: (session: Session) => Promise<Answer>, action?: Action) => {
      const key = sha256(history + JSON.stringify(question));
      if (this.answers.has(key)) {
        if (action) owed.push(action);
      } else {
        lease ??= await this.lease(request, kind);
        for (const earlier of owed.splice(0)) await lease.session.step(earlier);
        this.answers.set(key, await put(lease.session));
      }
      if (action) history = key;
      return this.answers.get(key) as Answer;
    };
    const started = await ask("start", async () => ({}));
    return {
      methods: this.methods.get(kind) ?? [],
      started: Promise.resolve(started),
      step: (action) => ask(action, (session) => session.step(action), action),
      snapshot: () => ask("snapshot", (session) => session.snapshot()),
      verdict: () => ask("verdict", (session) => session.verdict()),
      invoke: (name, given) => ask([name, given], (session) => session.invoke(name, given)),
      end: async () => {
        if (lease) this.idle.push(lease);
      },
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map(({ session }) => session.end()));
  }

  /** A new instance: in an idle session if one is fit for it, else in a new one. */
  private async lease(request: SessionRequest, kind: string): Promise<Lease> {
    const index = this.idle.findIndex((each) => each.kind === kind);
    const [used] = index < 0 ? [] : this.idle.splice(index, 1);
    const reopened =
      used && ++used.runs < RUNS_PER_SESSION && (await used.session.reopen(request).catch(() => undefined));
    if (reopened) return used;
    await used?.session.end();
    const session = await this.runner.session(request);
    await session.started.catch(async (error) => {
      await session.end();
      throw error;
    });
    this.methods.set(kind, session.methods);
    return { session, kind, runs: 0 };
  }
}
