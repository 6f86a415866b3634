/** Finding and ending the processes of a host. */
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { codeOf } from "../support/errors.js";
import { packagePath } from "../support/package.js";

export interface ProcessInfo {
  pid: number;
  name: string;
  residentKib: number;
}

const hasProcChildren = existsSync(`/proc/self/task/${process.pid}/children`);

function fromProc(pid: number): ProcessInfo[] {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const name = /^Name:\s*(.*)/.exec(status)?.[1] ?? "";
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => childrenOf(pid, task));
    return [
      { pid, name, residentKib: Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1] ?? 0) },
      ...children.flatMap(fromProc),
    ];
  } catch {
    return [];
  }
}

function childrenOf(pid: number, task: string): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean).map(Number);
  } catch {
    return [];
  }
}

function fromPs(root: number): ProcessInfo[] {
  let lines: string[];
  try {
    lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss=,comm="], { encoding: "utf8" }).split("\n");
  } catch {
    return [{ pid: root, name: "", residentKib: 0 }];
  }
  const all = lines.map((line) => {
    const [pid, parent, resident, name = ""] = line.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), residentKib: Number(resident), name };
  });
  const tree = all.filter(({ pid }) => pid === root);
  for (const member of tree) tree.push(...all.filter(({ parent }) => parent === member.pid));
  return tree;
}

/** A process and all of its living descendants, parents first. */
export function processTree(root: number): ProcessInfo[] {
  return hasProcChildren ? fromProc(root) : fromPs(root);
}

export function signalQuietly(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has already gone.
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

let reaper: ChildProcess | undefined;

function startReaper(): ChildProcess {
  const child = spawn(process.execPath, [packagePath("dist/replay/reaper-main.js")], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.on("error", () => {}).unref();
  (child.stdin as Socket | null)?.on("error", () => {}).unref();
  return child;
}

/**
 * Has a process and its descendants killed if we are killed before it has `exited`. Bubblewrap sees to that itself;
 * without it, a host whose step hangs would never notice that we have gone.
 */
export function killIfOrphaned(pid: number, exited: Promise<void>): void {
  reaper ??= startReaper();
  const { stdin } = reaper;
  stdin?.write(`${pid}\n`);
  exited.then(() => stdin?.write(`${-pid}\n`));
}
