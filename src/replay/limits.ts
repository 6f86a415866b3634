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
