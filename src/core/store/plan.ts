import type { Control } from "../control.js";
import type { EnvironmentOptions, Limits } from "../environment/spec.js";
import type { Settings } from "../trace/trace.js";

/** Which cases, under which settings. Frozen when an audit starts. */
export interface Selection {
  /** As they were typed, relative to the plan's `cwd`. */
  archives: string[];
  inputFormat?: string;
  /** Globs over ids. */
  cases?: string[];
  only?: "failed";
  sample?: number;
  /** This is the `index`th of `count` parts, from 1. */
  shard?: { index: number; count: number };
  settings?: Settings;
  /** By absolute path or glob; a later one wins, and `settings` wins over all. */
  settingsByPath?: { pattern: string; settings: Settings }[];
}

/** How attempts were run. A resumed audit has one of these for each time that it ran. */
export interface Execution {
  limits?: Partial<Limits>;
  stopEarly?: boolean;
  sandbox?: boolean;
  allowNetwork?: boolean;
  passEnv?: string[];
  fresh?: boolean;
}

/** What an audit set out to do. */
export interface Plan {
  /** The version of samerun. */
  samerun: string;
  /** ISO 8601. */
  started: string;
  cwd: string;
  /** The arguments that repeat it, from `cwd`. */
  command: string[];
  machine: { node: string; platform: string };
  selection: Selection;
  /** With absolute paths. */
  environment: Omit<EnvironmentOptions, "progress">;
  controls: Control[];
  repeat: number;
  execution: Execution;
}
