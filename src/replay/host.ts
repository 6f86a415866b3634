import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import stableStringify from "fast-json-stable-stringify";
import {
  type Censor,
  type Conditions,
  type Load,
  type Loaded,
  PROTOCOL_VERSION,
} from "../core/environment/protocol.js";
import { Censored } from "../core/environment/session.js";
import type { EnvironmentSpec, Limits, Runtime } from "../core/environment/spec.js";
import { IMPORT_PHASE, type Tape } from "../core/environment/tape.js";
import { sha256 } from "../support/hash.js";
import { HostProcess } from "./host-process.js";
import { Traffic } from "./http/traffic.js";
import { Watchdog } from "./limits.js";
import { killIfOrphaned } from "./process-tree.js";
import { blameIsolation, type Isolation, type Launch, launchFor } from "./sandbox.js";
import { Scratch } from "./scratch.js";

/** An import is not a step, and may be slow the first time, whatever the user's caps. */
const LEAST_LOAD_SECONDS = 120;

export interface HostRequest {
  spec: EnvironmentSpec;
  conditions: Conditions;
  /** Repetitions never share a host, or they would share what it drew at import. */
  repetition: number;
}

function runtimeOf(name: string, { provenance: { versions, sources } }: Loaded): Runtime {
  const files = Object.entries(sources).map(([path, hash]) => `${basename(path)} ${hash}`);
  return { name, hash: sha256(stableStringify([versions, files.sort()])), versions, sources };
}

function seedsAgree(mine: number | null, theirs: number | null, usedAtImport: boolean): boolean {
  return mine === theirs || (!usedAtImport && mine !== null && theirs !== null);
}

/** Only a host that was loaded with a tape has the patches that play one. */
function tapesAgree(mine: Tape | undefined, theirs: Tape | undefined, usedAtImport: boolean): boolean {
  if (!mine || !theirs) return mine === theirs;
  return !usedAtImport || isDeepStrictEqual(mine.phases[IMPORT_PHASE], theirs.phases[IMPORT_PHASE]);
}

/** What holds for a host whose attempts each import the file under their own conditions. */
function unbound(loaded: Loaded): Loaded {
  return { ...loaded, importDrew: false, importReadClock: false, importUsedEntropy: false, importUsedTape: false };
}

/** A process that has imported an environment, and serves one attempt at a time. */
export class Host {
  readonly process: HostProcess;
  readonly launch: Launch;
  /** Both are set once `load` has finished. */
  loaded!: Loaded;
  runtime!: Runtime;
  lastRequestId = 0;
  readonly scratch = new Scratch();
  /** Only under `--http`. */
  readonly traffic?: Traffic;
  reusable = false;
  private ownProcesses: number[] = [];

  constructor(
    readonly request: HostRequest,
    private readonly isolation: Isolation,
  ) {
    const { spec, conditions } = request;
    // Bubblewrap's first process stays outside the sandbox.
    const processInside = () => (isolation.bubblewrap ? this.process.processIds()[1] : undefined);
    this.traffic = spec.http && new Traffic(spec.http, isolation.passEnv, processInside);
    this.launch = launchFor(spec, conditions, isolation, this.scratch, this.traffic?.gateway.folder);
    this.process = new HostProcess(this.launch);
    if (!isolation.bubblewrap && this.process.pid) killIfOrphaned(this.process.pid, this.process.exited);
  }

  /**
   * Rejects with Censored. With `once`, the host serves a single attempt. Given what an earlier host of this spec
   * found, it imports only the framework, and each attempt imports the file.
   */
  async load(limits: Limits, once: boolean, earlier?: Loaded): Promise<void> {
    const { file, adapter, importPaths = [], packages = [], name } = this.request.spec;
    const { conditions } = this.request;
    const seconds = Math.max(limits.attemptTimeout, LEAST_LOAD_SECONDS);
    let watchdog: Watchdog | undefined;
    this.loaded = await new Promise<Loaded>((done, reject) => {
      const fail = (censor: Censor) => {
        const reason = [this.traffic?.endImport() ?? [], censor.reason].flat().join(", and then ");
        reject(new Censored(this.withRemedy({ ...censor, reason })));
      };
      watchdog = new Watchdog(
        { ...limits, stepTimeout: Number.POSITIVE_INFINITY, attemptTimeout: seconds },
        () => this.process.residentMib(),
        (reason) => fail({ ending: "resource", reason: `while loading ${name}, ${reason}` }),
      );
      watchdog.resume();
      this.process.listener = {
        broken: (censor) => fail({ ...censor, reason: `while loading ${name}, ${censor.reason}` }),
        reply: (reply) => {
          if ("result" in reply) done({ ...(earlier && unbound(earlier)), ...(reply.result as Loaded) });
          else if ("censor" in reply) fail(reply.censor);
        },
      };
      const load: Load = { op: "load", version: PROTOCOL_VERSION, file, conditions, importPaths, packages, once };
      this.process.send({ ...load, adapter, preload: earlier?.preloadable });
    }).finally(() => watchdog?.pause());
    this.traffic?.endImport();
    this.runtime = runtimeOf(name, this.loaded);
    this.ownProcesses = this.process.processIds();
    this.reusable = !once && !this.traffic?.recordedImport && this.loaded.reusable && this.scratch.settle();
  }

  /** Whether importing afresh for `other` would leave the same process as this one. */
  suits(other: HostRequest): boolean {
    const { spec, repetition, conditions: mine } = this.request;
    const theirs = other.conditions;
    return (
      this.process.healthy &&
      spec === other.spec &&
      repetition === other.repetition &&
      mine.hashSeed === theirs.hashSeed &&
      mine.timezone === theirs.timezone &&
      seedsAgree(mine.entropySeed, theirs.entropySeed, this.loaded.importUsedEntropy ?? true) &&
      seedsAgree(mine.seed, theirs.seed, this.loaded.importDrew) &&
      (mine.clock === theirs.clock || !this.loaded.importReadClock) &&
      tapesAgree(mine.tape, theirs.tape, this.loaded.importUsedTape ?? false)
    );
  }

  /** Why `text` looks like the work of our isolation, if it does. */
  blame(text: string): string | undefined {
    return blameIsolation(text, this.request.spec, this.isolation, this.launch);
  }

  withRemedy(censor: Censor): Censor {
    const blame = censor.setup && this.blame(censor.reason);
    return blame ? { ...censor, reason: `${censor.reason} (${blame})` } : censor;
  }

  /** Readies it for another attempt, or says that it cannot serve one. */
  reset(): boolean {
    this.process.forgetStderr();
    // A process that an attempt left running would write into the next one's folder.
    const isAlone = () => this.process.processIds().every((pid) => this.ownProcesses.includes(pid));
    return this.reusable && this.process.healthy && isAlone() && this.scratch.wipe();
  }

  async dispose(): Promise<void> {
    this.process.kill();
    await this.process.exited;
    this.traffic?.gateway.close();
    this.scratch.remove();
  }

  /** For when we are about to exit and cannot wait. */
  abandon(): void {
    this.process.kill();
    this.traffic?.gateway.close();
    this.scratch.remove();
  }
}

/** A load that crashed or hung may have been unlucky; one that does so this often in a row is not tried again. */
const LOAD_TRIES = 2;

/** Keeps warm hosts, so that an environment is imported once for many attempts. */
export class HostPool {
  /** Least recently used first. */
  private readonly idle: Host[] = [];
  private readonly living = new Set<Host>();
  private readonly failures = new Map<string, { error: Censored; count: number }>();
  /** Files whose import attempts cannot share, although they can share that of their framework. */
  private readonly unshareable = new WeakMap<EnvironmentSpec, Loaded>();
  private readonly abandonAll = () => {
    for (const host of this.living) host.abandon();
  };
  private closed = false;

  constructor(
    private readonly isolation: Isolation,
    private readonly options: { fresh: boolean; mostIdle: number },
  ) {
    process.once("exit", this.abandonAll);
  }

  /** Rejects with Censored if the environment does not load. */
  async acquire(request: HostRequest, limits: Limits): Promise<Host> {
    if (this.closed) throw new Censored({ ending: "infrastructure", reason: "the run was interrupted" });
    const index = this.idle.findLastIndex((host) => host.suits(request));
    return (index >= 0 ? this.idle.splice(index, 1)[0] : undefined) ?? this.start(request, limits);
  }

  async release(host: Host): Promise<void> {
    if (this.closed || !host.reset()) return this.dispose(host);
    this.idle.push(host);
    const oldest = this.idle.length > this.options.mostIdle ? this.idle.shift() : undefined;
    if (oldest) await this.dispose(oldest);
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.living].map((host) => this.dispose(host)));
    process.off("exit", this.abandonAll);
  }

  private async start(request: HostRequest, limits: Limits): Promise<Host> {
    const key = stableStringify(request);
    const failure = this.failures.get(key);
    if (failure && (failure.error.censor.setup || failure.count >= LOAD_TRIES)) throw failure.error;
    const host = new Host(request, this.isolation);
    this.living.add(host);
    try {
      const { spec } = request;
      // An archive's commands could tamper with a host that outlived them.
      const isFresh = this.options.fresh || spec.confined !== undefined;
      await host.load(limits, isFresh, this.unshareable.get(spec));
      // Under --http, an import's requests are told from the constructor's by when they are made.
      const canPreload = host.loaded.preloadable?.length && !isFresh && !spec.http;
      if (canPreload && !host.reusable) this.unshareable.set(spec, host.loaded);
      this.failures.delete(key);
      return host;
    } catch (error) {
      if (error instanceof Censored) this.failures.set(key, { error, count: (failure?.count ?? 0) + 1 });
      await this.dispose(host);
      throw error;
    }
  }

  private async dispose(host: Host): Promise<void> {
    await host.dispose();
    this.living.delete(host);
  }
}
