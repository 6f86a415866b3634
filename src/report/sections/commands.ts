import type { Plan } from "../../core/store/plan.js";
import { shellCommand } from "../../support/text.js";

/** The plan's arguments without these options, each of which takes a value, and without `--json`. */
export function commandWithout({ command }: Plan, options: string[]): string[] {
  return command.filter((word, index) => {
    return (
      word !== "--json" && !options.includes(word.split("=")[0] ?? "") && !options.includes(command[index - 1] ?? "")
    );
  });
}

export const samerun = (...words: string[]) => shellCommand(["samerun", ...words]);

/** Replays one case, into a folder of its own so that this audit stays the latest in its folder. */
export function repeatCase(plan: Plan, id: string): string {
  const command = commandWithout(plan, ["--case", "--sample", "--shard", "--out"]);
  return samerun(...command, ...(id.startsWith("-") ? [`--case=${id}`] : ["--case", id]), "--out", "audit-case");
}

export function showCase(folder: string, id: string, ...options: string[]): string {
  return samerun("show", ...options, folder, ...(id.startsWith("-") ? ["--"] : []), id);
}
