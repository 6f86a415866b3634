/** An attempt's caps on time and memory, and the watchdog that enforces them. */
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { EnvironmentSpec, Limits } from "../core/environment/spec.js";

const DEFAULT_LIMITS: Limits = { stepTimeout: 60, attemptTimeout: 120, grace: 5, memoryMib: 4096 };

/** The user's limits, else the environment's, else ours. */
export function limitsFor(spec: EnvironmentSpec, declared: Partial<Limits> = {}): Limits {
  const pick = (key: keyof Limits) => declared[key] ?? spec.limits?.[key] ?? DEFAULT_LIMITS[key];
  const stepTimeout = pick("stepTimeout");
  return {
    stepTimeout,
    // A longer step timeout would mean nothing under the default cap.
    attemptTimeout: declared.attemptTimeout ?? Math.max(pick("attemptTimeout"), 2 * stepTimeout),
    grace: pick("grace"),
    memoryMib: pick("memoryMib"),
  };
}

function cgroupCores(): number {
  try {
    const [quota, period] = readFileSync("/sys/fs/cgroup/cpu.max", "utf8").split(" ").map(Number);
    return Math.ceil((quota ?? Number.NaN) / (period ?? Number.NaN)) || Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

const MEMORY_PER_JOB = 512 * 1024 * 1024;

/** One job a core, within a container's CPU and memory limits. */
export function defaultJobs(): number {
  const byMemory = Math.floor(process.constrainedMemory() / MEMORY_PER_JOB);
  const unconstrained = !process.constrainedMemory();
  return Math.max(1, Math.min(availableParallelism(), cgroupCores(), unconstrained ? Infinity : byMemory));
}

const TICK_MS = 100;
/** A longer gap between ticks means that the machine slept, or that we were not listening. */
const LONGEST_TICK_MS = 1000;

/** Times an attempt from outside, and only while it has work. */
export class Watchdog {
  private timer?: NodeJS.Timeout;
  private lastTick = 0;
  private stepMs = 0;
  private attemptMs = 0;

  constructor(
    private readonly limits: Limits,
    private readonly residentMib: () => number,
    private readonly onBreach: (reason: string) => void,
  ) {}

  resume(): void {
    if (this.timer) return;
    this.lastTick = performance.now();
    // setImmediate lets replies that are already waiting be read first.
    this.timer = setInterval(() => setImmediate(() => this.check()), TICK_MS);
  }

  /** An operation has finished, so the next one has the whole step timeout. */
  lap(): void {
    this.advance();
    this.stepMs = 0;
  }

  pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private advance(): void {
    const now = performance.now();
    const elapsed = Math.min(now - this.lastTick, LONGEST_TICK_MS);
    this.lastTick = now;
    this.stepMs += elapsed;
    this.attemptMs += elapsed;
  }

  private check(): void {
    if (!this.timer) return;
    this.advance();
    const breach = this.breach();
    if (!breach) return;
    this.pause();
    this.onBreach(breach);
  }

  private breach(): string | undefined {
    const { stepTimeout, attemptTimeout, memoryMib } = this.limits;
    if (this.stepMs > stepTimeout * 1000) return `a step ran past ${stepTimeout} s (--timeout)`;
    if (this.attemptMs > attemptTimeout * 1000) return `the attempt ran past ${attemptTimeout} s (--attempt-timeout)`;
    if (this.residentMib() > memoryMib) return `the attempt used over ${memoryMib} MiB (--memory)`;
    return undefined;
  }
}
