import type { Command } from "commander";

export interface DoctorFlags {
  python?: string;
  json?: boolean;
}

export function doctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("say what this machine lacks, and how to get it")
    .option("--python <path>", "the Python interpreter to check")
    .option("--json", "print the result as JSON")
    .action(async (flags: DoctorFlags) => {
      process.exitCode = await (await import("../actions/doctor.js")).doctor(flags);
    });
}
