import type { Control } from "../control.js";
import type { EnvironmentOptions, Limits } from "../environment/spec.js";
import { OPTIONS, type Options, type OptionsOf, pickOptions } from "../options.js";
import type { Settings } from "../trace/trace.js";

/** Which cases, under which settings. Frozen when an audit starts. */
export interface Selection extends OptionsOf<"selection">, OptionsOf<"declared"> {
  /** As they were typed, relative to the plan's `cwd`. */
  archives: string[];
  /** This is the `index`th of `count` parts, from 1. */
  shard?: { index: number; count: number };
  /** By absolute path or glob; a later one wins, and `settings` wins over all. */
  settingsByPath?: { pattern: string; settings: Settings }[];
}

/** How attempts were run. A resumed audit has one of these for each time that it ran. */
export interface Execution extends OptionsOf<"isolation"> {
  limits?: Partial<Limits>;
  stopEarly?: boolean;
}

/** The caps and isolation that the options give, over those of `base`. `stopEarly` is never inherited. */
export function executionOf(options: Options, base: Execution = {}): Execution {
  return {
    ...base,
    ...pickOptions(OPTIONS.isolation, options),
    limits: { ...base.limits, ...pickOptions(OPTIONS.limits, options) },
    stopEarly: options.stopEarly,
  };
}

/** A plug-in that the user added. */
export interface PluginRecord {
  name: string;
  /** As in the plan's `environment.plugins`. */
  spec: string;
  /** The absolute path of its module, and that file's SHA-256. */
  file: string;
  hash: string;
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
  plugins?: PluginRecord[];
  controls: Control[];
  /** The user named no control, so R joins `controls` as soon as a run needs its search. */
  goesOnToR?: true;
  repeat: number;
  execution: Execution;
}

/** The controls that an audit set out with, whether or not R joined them. */
export function plannedControls({ controls, goesOnToR }: Plan): Control[] {
  return controls.filter(({ recovers }) => !(recovers && goesOnToR));
}
