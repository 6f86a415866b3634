import type { Command } from "commander";
import type { Disclosure } from "../../report/text/veil.js";
import { addReplayOptions, commaList, positiveInteger, type ReplayFlags, wholeNumber } from "../options.js";
import { addDisclosureOptions } from "../report-options.js";

export interface ProbeFlags extends ReplayFlags, Disclosure {
  control?: string[];
  contract?: string;
  at?: number;
  budget?: number;
  seed?: number;
  json?: boolean;
}

export function probeCommand(program: Command): void {
  const command = program
    .command("probe")
    .description("continue admitted replays, to see what they still hide")
    .argument(
      "<probe>",
      "rng-alignment, credential-equality, oracle-export, restore-calibration, hidden-state or a file",
    )
    .argument("<archive...>", "files or folders of runs, or the folder of an audit")
    .option("--out <dir>", "where the evidence and reports go (default: audit)")
    .option("--control <list>", "the controls of the two sides (default: the probe's)", commaList)
    .option("--contract <name>", "what both sides must first meet (default: the probe's)")
    .option("--at <n>", "branch after this many steps (default: the probe's)", wholeNumber)
    .option("--repeat <n>", "paired repetitions (default: 2)", positiveInteger)
    .option("--budget <n>", "how many actions a search may try", positiveInteger)
    .option("--seed <n>", "the seed of a search", wholeNumber)
    .option("--json", "print the result as JSON");
  addDisclosureOptions(addReplayOptions(command)).action(
    async (name: string, archives: string[], flags: ProbeFlags) => {
      process.exitCode = await (await import("../actions/probe.js")).probe(name, archives, flags);
    },
  );
}
