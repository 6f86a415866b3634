import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { packagePath } from "../support/package.js";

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
