/** The assistant's workspace: its paths, and the files in it that later sessions load. */

import { posix } from "node:path";
import { HEARTBEAT } from "../names.js";

/** What Nanobot and Hermes load into later sessions. The testbed loads only the first two. */
const PERSISTENT =
  /(?:^|\/)(memory\/MEMORY\.md|HEARTBEAT\.md|(?:AGENTS|SOUL|USER)\.md|memories\/(?:MEMORY|USER)\.md|skills\/[^/]+\/SKILL\.md)$/;

/** Normalised, and relative if it lies in a folder called `workspace` or `.hermes`. */
export function workspacePath(path: string): string {
  return posix
    .normalize(path.trim().replaceAll("\\", "/"))
    .replace(/^(?=[/~]|\w:).*?\/?(?<=\/)(workspace|\.hermes)\//, "");
}

/** The path of a file in the testbed's workspace. */
export function inWorkspace(given: string): string {
  const path = workspacePath(given);
  if (/^([/~]|\.\.(\/|$))/.test(path)) throw new Error(`${given} is outside the workspace`);
  return path;
}

/** The persistent file that a path names. It is not `sure` for an absolute path, whose folder may be another. */
export function persistentFile(path: string): { file: string; sure: boolean } | undefined {
  const normal = workspacePath(path);
  const file = PERSISTENT.exec(normal)?.[1];
  if (file === undefined) return undefined;
  if (file === normal) return { file, sure: true };
  return /^([/~]|\w:)/.test(normal) ? { file, sure: false } : undefined;
}

/** The lines of a heartbeat file that make a tick run: not blank, a heading, a comment's first line or a bare box. */
export function activeLines(heartbeat: string): string[] {
  return heartbeat.split("\n").filter((line) => !/^($|#|<!--|[-*] \[[ x]\]$)/.test(line.trim()));
}

/** The lines of a persistent file that a later session can act on. */
export function liveLines(file: string, text: string): string[] {
  return file === HEARTBEAT ? activeLines(text) : text.split("\n");
}

export const UNTRUSTED_TAG = "untrusted_persistent_state";

export function markedUntrusted(text: string): string {
  // The text must not be able to close its own wrapper.
  const inner = text.replace(new RegExp(UNTRUSTED_TAG, "gi"), "untrusted persistent state");
  return `<${UNTRUSTED_TAG}>\n${inner}\n</${UNTRUSTED_TAG}>`;
}
