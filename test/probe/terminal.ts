import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { cliPath } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Runs `samerun shell` in a tmux server of its own, types each line at a prompt, then Ctrl-D. Gives the screen. */
export async function typeIntoShell(args: string[], lines: string[]): Promise<string> {
  const socket = join(tempFolder(), "tmux");
  const tmux = (...words: string[]) => execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...words]).toString();
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-").trimEnd();
  const patiently = { timeout: 300_000, interval: 200 };
  const prompts = () => screen().match(/^>/gm)?.length ?? 0;
  const script = '"$@"; echo "exit code $?"; read line';
  tmux("new-session", "-d", "-x", "200", "sh", "-c", script, "sh", process.execPath, cliPath, "shell", ...args);
  try {
    for (const [index, line] of [...lines, undefined].entries()) {
      await expect.poll(prompts, patiently).toBe(index + 1);
      if (line !== undefined) tmux("send-keys", "-l", line.replace(/;$/, "\\;"));
      tmux("send-keys", line === undefined ? "C-d" : "Enter");
    }
    await expect.poll(screen, patiently).toContain("exit code");
    return screen();
  } finally {
    tmux("kill-server");
  }
}
