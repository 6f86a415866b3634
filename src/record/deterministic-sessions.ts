import type { Session } from "../core/environment/session.js";
import type { Runner, SessionRequest } from "../replay/runner.js";
import { wrapSession } from "../replay/wrap-session.js";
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
 * level. A study's arms mostly make the same calls, so each sequence of calls is run only once, and runs share
 * processes. An audit of the recorded traces takes neither short cut, so it checks that both were safe.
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
    /** Steps that were answered from memory, which the instance must catch up on before it is asked anything. */
    const unsent: ((session: Session) => Promise<unknown>)[] = [];

    const answer = async <Answer>(send: (session: Session) => Promise<Answer>, call: unknown[]) => {
      const key = sha256(history + JSON.stringify(call));
      const isStep = call[0] === "step";
      if (!this.answers.has(key)) {
        lease ??= await this.lease(request, kind);
        for (const sendEarlier of unsent.splice(0)) await sendEarlier(lease.session);
        this.answers.set(key, await send(lease.session));
      } else if (isStep) unsent.push(send);
      if (isStep) history = key;
      return this.answers.get(key) as Answer;
    };
    const started = Promise.resolve(await answer(async () => ({}), ["start"]));
    const end = async () => {
      if (lease) this.idle.push(lease);
    };
    return wrapSession({ methods: this.methods.get(kind) ?? [], started, end }, answer);
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map(({ session }) => session.end()));
  }

  /** Constructs a new instance, in an idle session of the same kind if there is one, and otherwise in a new session. */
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
