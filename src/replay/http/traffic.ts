/** All HTTP of one host, divided by what the environment was doing: importing, constructing, a step, or an aside. */
import { setTimeout as sleep } from "node:timers/promises";
import type { StepResult } from "../../core/environment/protocol.js";
import { Censored } from "../../core/environment/session.js";
import type { HttpSpec } from "../../core/environment/spec.js";
import { Credentials, namesCredential } from "../../core/http/credentials.js";
import type { Answers, Exchange } from "../../core/http/exchange.js";
import { ClosedNetwork } from "./closed-network.js";
import { Forwarding } from "./forwarding.js";
import { Gateway } from "./gateway.js";
import { Playback } from "./playback.js";

/** A tool may return before a request that it started has come. This is how long one is waited for. */
const PATIENCE_MS = { recording: 100, expected: 1000, otherwise: 5, underWay: 5000 };
const POLL_MS = 5;

/** What was recorded of one instance, masked. `phases` has the constructor's exchanges, then each step's. */
export interface Recorded {
  atImport: Exchange[];
  phases: Exchange[][];
  /** Why the last of the phases is not whole. */
  cut?: string;
}

/** Nothing is at fault, and another try would end the same way. */
const censored = (reason: string) => new Censored({ ending: "stopped", reason });

/** The values of the passed variables that hold credentials, by name. */
export function credentialVariables(passEnv: string[] = []): [string, string][] {
  return passEnv.filter(namesCredential).flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
}

export class Traffic {
  readonly gateway: Gateway;
  private readonly network: ClosedNetwork;
  private readonly forwarding?: Forwarding;
  private readonly playback: Playback;
  private readonly secrets: string[];
  private recorded: Recorded = { atImport: [], phases: [] };
  private coming?: Iterator<Answers, undefined>;
  /** The exchanges that may answer an aside. */
  private asides: Exchange[] = [];
  /** How the attempt first left the recording. */
  private diverged?: "unanswered" | "skipped write";
  /** The constructor's requests, which count as the first step's. */
  private carried: Pick<StepResult, "requests" | "unanswered"> = {};
  private unansweredAtImport: string | undefined;

  constructor(
    private readonly spec: HttpSpec,
    passEnv: string[],
    processInside: () => number | undefined,
  ) {
    this.secrets = credentialVariables(passEnv).map(([, value]) => value);
    this.playback = new Playback(new Credentials(this.secrets));
    this.forwarding = spec.record ? new Forwarding() : undefined;
    this.network = new ClosedNetwork(processInside);
    this.gateway = new Gateway(this.forwarding ?? this.playback, (address) => this.network.listensAt(address));
    this.playback.begin([], spec.atImport);
  }

  /** Call when the host has imported the environment, or failed to. Gives a request that it lacked, as a reason. */
  endImport(): string | undefined {
    this.recorded.atImport = this.forwarding?.take() ?? [];
    const { unanswered } = this.playback.played();
    this.unansweredAtImport = unanswered && `its import asked for ${unanswered}, which the HAR file lacks`;
    return this.unansweredAtImport;
  }

  /** Such a host serves one run. JavaScript imports again for the next, and those requests would seem the constructor's. */
  get recordedImport(): boolean {
    return this.recorded.atImport.length > 0;
  }

  /** `start` constructs the environment, or waits for that. */
  async opening<Result>([answers, ...ofSteps]: Answers[] = [], start: () => Promise<Result>): Promise<Result> {
    this.coming = ofSteps.values();
    this.playback.credentials = new Credentials(this.secrets);
    [this.carried, this.diverged] = [{}, undefined];
    this.recorded = { atImport: this.recorded.atImport, phases: [] };
    if (answers && "unknown" in answers) {
      throw new Censored({ ending: "infrastructure", reason: answers.unknown, setup: true });
    }
    if (this.unansweredAtImport) throw censored(this.unansweredAtImport);
    const result = await this.phase(answers, this.spec.atImport, start);
    const { requests, unanswered } = this.playback.played();
    this.carried = { requests, unanswered };
    return result;
  }

  async step(run: () => Promise<StepResult>): Promise<StepResult> {
    const result = await this.phase(this.coming?.next().value, [], run);
    if (this.forwarding) return result;
    const { carried } = this;
    const { requests, reworded, ...played } = this.playback.played();
    const unanswered = carried.unanswered ?? played.unanswered;
    this.carried = {};
    return {
      ...result,
      requests: [...(carried.requests ?? []), ...requests],
      ...(unanswered && { unanswered }),
      ...(reworded && { reworded }),
    };
  }

  /** For whatever looks at the environment between its steps, or after them. */
  async aside<Result>(look: () => Promise<Result>): Promise<Result> {
    // The recorded server got that write, so its word would be a false match. After a missing answer nothing matches.
    this.playback.begin([], this.diverged === "skipped write" ? [] : this.asides);
    const result = await this.watched(look, true);
    const unanswered = this.carried.unanswered ?? this.playback.played().unanswered;
    if (unanswered) throw censored(`outside its steps, the environment asked for ${unanswered}, which has no answer`);
    return result;
  }

  /** `close` ends the instance. Gives what was recorded of it, if this is a recording. */
  async closing(close: () => Promise<void>): Promise<Recorded | undefined> {
    this.playback.begin([], this.asides);
    await close();
    this.keep(true);
    this.gateway.reset();
    // Bodies that were still coming are kept as their connections close.
    while (this.forwarding && this.gateway.activity.pending > 0) await sleep(POLL_MS);
    this.network.wasTried();
    if (!this.forwarding) return undefined;
    const { atImport, phases, cut } = this.recorded;
    const credentials = new Credentials(this.secrets);
    const masked = credentials.maskAll([...atImport, ...phases.flat()]);
    const next = ({ length }: Exchange[]) => masked.splice(0, length);
    return { atImport: next(atImport), phases: phases.map(next), cut: cut && credentials.maskText(cut) };
  }

  private async phase<Result>(answers: Answers | undefined, spare: Exchange[] = [], work: () => Promise<Result>) {
    if (answers && "unknown" in answers) throw censored(answers.unknown);
    const exchanges = answers && "exchanges" in answers ? answers.exchanges : [];
    this.asides = exchanges.filter(({ aside }) => aside);
    this.playback.begin(
      exchanges.filter(({ aside }) => !aside),
      spare,
    );
    this.recorded.phases.push([]);
    try {
      const result = await this.watched(work, false);
      const { skippedWrite, unanswered } = this.playback.played();
      this.diverged ??= unanswered ? "unanswered" : skippedWrite ? "skipped write" : undefined;
      return result;
    } catch (error) {
      if (error instanceof Censored) this.recorded.cut ??= error.message;
      throw error;
    }
  }

  /** Throws Censored if `work` used the network in a way that is not covered. */
  private async watched<Result>(work: () => Promise<Result>, isAside: boolean): Promise<Result> {
    let result: Result;
    try {
      result = await work();
      if (!isAside) await this.settle();
    } catch (error) {
      const { unanswered } = this.playback.played();
      this.refuseUncovered();
      if (!(error instanceof Censored && unanswered)) throw error;
      throw censored(`${unanswered} has no answer in the HAR file, and then ${error.message}`);
    } finally {
      this.keep(isAside);
    }
    this.refuseUncovered();
    return result;
  }

  private keep(isAside: boolean): void {
    const exchanges = this.forwarding?.take() ?? [];
    for (const exchange of exchanges)
      this.recorded.phases.at(-1)?.push(Object.assign(exchange, isAside && { aside: true }));
  }

  private refuseUncovered(): void {
    const strayed = this.network.wasTried() && "the network from another program, from native code or over UDP";
    const what = this.gateway.takeUncovered() ?? strayed;
    if (what) throw censored(`the environment used ${what}, which --http does not cover`);
  }

  private async settle(): Promise<void> {
    const { activity } = this.gateway;
    let [seen, quietMs] = [activity.begun, 0];
    const patience = () => {
      if (activity.pending > 0) return PATIENCE_MS.underWay;
      if (this.forwarding) return PATIENCE_MS.recording;
      return this.playback.expectsMore ? PATIENCE_MS.expected : PATIENCE_MS.otherwise;
    };
    for (let waited = 0; quietMs < patience() && waited < PATIENCE_MS.underWay; waited += POLL_MS) {
      await sleep(POLL_MS);
      [seen, quietMs] = [activity.begun, activity.begun === seen ? quietMs + POLL_MS : 0];
    }
  }
}
