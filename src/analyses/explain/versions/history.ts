import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import type { Settings, Trace } from "../../../core/trace/trace.js";

/** A release, a commit, an interpreter, or a value of a setting that chooses the data. */
export interface Version {
  /** Such as `name==1.2.0`, or a commit's short hash. */
  label: string;
  /** What to do to audit under it. */
  remedy: string;
  /** Installs or exports it. Throws an InputError if that fails. */
  resolve(trace: Trace): Promise<EnvironmentSpec>;
  /** In place of the run's own. */
  settings?: Settings;
  /** For a merge: the branch that it brought in, from where that forked. Its tip stands for the current version. */
  branch?(): Promise<Version[]>;
}

/** The versions of one thing, oldest first. */
export interface History {
  cause: "environment-version" | "dependency-version";
  versions: Version[];
  /** The index of the one that the audit ran, which is never resolved. */
  current: number;
  /** Whether a version is a change, as a commit is, so that its label alone says where the behaviour changed. */
  ofChanges?: boolean;
  /** The most versions to try for one difference. */
  mostTries: number;
  /** The index of the newest version on a day, such as `2024-06-18`. Undefined if that cannot be found out. */
  newestOn?(day: string): Promise<number | undefined>;
}

/** Orders dotted numbers. */
export const compareVersions = (one: string, other: string) => one.localeCompare(other, "en", { numeric: true });
