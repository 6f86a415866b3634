/** What the commands of all studies share. */

import { type Command, InvalidArgumentError, Option } from "commander";
import { InputError } from "../../support/errors.js";
import { EXIT, exitOnInterrupt, RECORDING_KEPT } from "../../terminal/exit.js";
import { addPluginOption, type Flags, positiveInteger, repeated } from "../../terminal/flags.js";
import { addEndpointOptions, type EndpointFlags, endpointOf } from "../../terminal/model-flags.js";
import { Progress, print, tell, verbatim } from "../../terminal/output.js";
import { renderStudy, writeStudyReports } from "./render.js";
import { REPLY_FORMATS, type ReplyFormat } from "./reply-format.js";
import type { StudyReport } from "./study-report.js";

const STUDY_FORMATS = ["text", "md", "html", "json", "csv", "latex"] as const;

export interface StudyFlags extends EndpointFlags, Pick<Flags, "plugins"> {
  out?: string;
  format: (typeof STUDY_FORMATS)[number];
  resume?: boolean;
  jobs?: number;
  model?: string[];
  replyFormat?: ReplyFormat;
}

/** Parses a repeatable list, such as `none,lock`, of some of `names`. */
export function someOf<Name extends string>(names: readonly Name[]) {
  return (text: string, earlier: Name[] = []): Name[] => {
    const chosen = text.split(",").map((item) => {
      const name = names.find((each) => each === item.trim().toLowerCase());
      if (!name) throw new InvalidArgumentError(`Choose among ${names.join(", ")}.`);
      return name;
    });
    return [...new Set([...earlier, ...chosen])];
  };
}

/** Leaves the command in the group of options for live models. */
export function addStudyOptions(command: Command): Command {
  const out = `the folder for traces and reports (default, when running: ${command.name()}-study)`;
  const replies = "schema has the server hold replies to a JSON schema, as small models need (default: paper)";
  return addEndpointOptions(
    addPluginOption(command)
      .option("--out <dir>", out)
      .addOption(new Option("--format <name>", "what to print").choices(STUDY_FORMATS).default("text"))
      .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
      .option("--resume", "keep the runs that --out has, and record the rest")
      .option("--jobs <n>", "runs at once (default: 1 with a model, else 2)", positiveInteger)
      .optionsGroup("Live models:")
      .option("--model <name>", "study this model in place of the scripted agents (repeatable)", repeated)
      .addOption(new Option("--reply-format <name>", replies).choices(REPLY_FORMATS)),
  );
}

/** What a study needs in order to record, from the shared flags. */
export function prepareRecording(study: string, flags: StudyFlags) {
  if (!flags.model && flags.baseUrl !== undefined) throw new InputError("--base-url needs --model NAME");
  if (!flags.model && flags.replyFormat) throw new InputError("--reply-format needs --model NAME");
  const models = (flags.model ?? []).map((name) => endpointOf(name, flags));
  exitOnInterrupt(RECORDING_KEPT);
  return {
    models,
    replyFormat: flags.replyFormat,
    out: flags.out ?? `${study}-study`,
    resume: flags.resume,
    jobs: flags.jobs ?? (models.length > 0 ? 1 : 2),
    progress: (total: number) => new Progress(total, "runs"),
  };
}

/** Prints the report, and writes it in every format into `out`, if there is one. Gives the exit code. */
export async function presentStudy(report: StudyReport, flags: StudyFlags, out = flags.out): Promise<number> {
  if (out !== undefined) await writeStudyReports(report, out);
  await print([await renderStudy(report, flags.format)], flags.format === "csv" ? verbatim : undefined);
  if (out !== undefined) tell(`Every table and plot: ${out}/report.html`);
  return EXIT.done;
}
