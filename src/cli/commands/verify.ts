import type { Command } from "commander";

export interface VerifyFlags {
  json?: boolean;
}

export function verifyCommand(program: Command): void {
  program
    .command("verify")
    .description("check an audit's inputs, environment source and evidence against their hashes")
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .option("--json", "print the result as JSON")
    .action(async (dir: string, flags: VerifyFlags) => {
      process.exitCode = await (await import("../actions/verify.js")).verify(dir, flags);
    });
}
