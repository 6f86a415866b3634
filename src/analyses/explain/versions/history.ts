import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import type { Trace } from "../../../core/trace/trace.js";

/** A release, a commit or an interpreter. */
export interface Version {
  /** Such as `name==1.2.0`, or a commit's short hash. */
  label: string;
  /** What to do to audit under it. */
  remedy: string;
  /** Installs or exports it. Throws an InputError if that fails. */
  resolve(trace: Trace): Promise<EnvironmentSpec>;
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
}

/** What a program prints. If it fails, this rejects with the last line of its error output. */
export async function outputOf(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  try {
    const options = { env: { ...process.env, ...env }, maxBuffer: 2 ** 28, timeout: 600_000 };
    return (await promisify(execFile)(program, args, options)).stdout.trim();
  } catch (error) {
    const { stderr = "", message } = error as Error & { stderr?: string };
    throw new Error(stderr.trim().split("\n").at(-1) || message);
  }
}

/** Orders dotted numbers. */
export const compareVersions = (one: string, other: string) => one.localeCompare(other, "en", { numeric: true });
