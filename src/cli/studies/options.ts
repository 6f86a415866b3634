/** The options that all studies share. Nothing heavy may be imported here. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { addEndpointOptions, type EndpointFlags } from "../model-options.js";
import { addPluginOption, type PluginFlags, positiveInteger, repeated } from "../options.js";

const STUDY_FORMATS = ["text", "md", "html", "json", "csv", "latex"] as const;

export interface StudyFlags extends EndpointFlags, PluginFlags {
  out?: string;
  format: (typeof STUDY_FORMATS)[number];
  resume?: boolean;
  jobs?: number;
  model?: string[];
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
  return addEndpointOptions(
    addPluginOption(command)
      .option("--out <dir>", out)
      .addOption(new Option("--format <name>", "what to print").choices(STUDY_FORMATS).default("text"))
      .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
      .option("--resume", "keep the runs that --out has, and record the rest")
      .option("--jobs <n>", "runs at once (default: 1 with a model, else 2)", positiveInteger)
      .optionsGroup("Live models:")
      .option("--model <name>", "study this model in place of the scripted agents (repeatable)", repeated),
  );
}
