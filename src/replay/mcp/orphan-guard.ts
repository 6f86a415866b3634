import { spawn } from "node:child_process";

/** Keeps the last line that it read. If that names a process group when the pipe closes, it kills the group. */
const SCRIPT = 'while read -r line; do group=$line; done; [ -z "$group" ] || kill -s KILL -- "-$group"';

/** Ends the running server if the host dies. A sandbox sees to that itself, so there it does nothing. */
export class OrphanGuard {
  private readonly pipe = process.env.SAMERUN_SANDBOX
    ? undefined
    : spawn("/bin/sh", ["-c", SCRIPT], { cwd: "/", stdio: ["pipe", "ignore", "ignore"] }).stdin.on("error", () => {});

  /** Names the server's process group, or none. */
  watch(group?: number): void {
    this.pipe?.write(`${group ?? ""}\n`);
  }
}
