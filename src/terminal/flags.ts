/** Turns the table of options into flags, and parses the values of flags. */
import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ALL_OPTIONS, flagOf, type Kinds, OPTIONS, type OptionGroup, type Options } from "../core/options.js";
import type { Selection } from "../core/store/plan.js";
import type { Settings } from "../core/trace/trace.js";
import { InputError } from "../support/errors.js";

const DEFAULT_FILE = "samerun.json";

/** The options of the table, as a command gets them. */
export interface Flags extends Options, Pick<Selection, "settingsByPath"> {
  config?: string;
}

export function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) < 2e6) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds, above 0.");
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function commaList(text: string, earlier: string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.includes("")) throw new InvalidArgumentError("It must be a list such as N,C.");
  return [...earlier, ...items];
}

function setting(text: string, earlier: Settings = {}): Settings {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError("It must be KEY=VALUE.");
  const isNumber = Number.isFinite(Number(value)) && String(Number(value)) === value;
  const typed = value === "true" || value === "false" ? value === "true" : isNumber ? Number(value) : value;
  return { ...earlier, [key]: typed };
}

const PARSERS: { [Kind in keyof Kinds]?: (text: string, earlier?: never) => Kinds[Kind] } = {
  texts: repeated,
  list: commaList,
  count: positiveInteger,
  seconds,
  settings: setting,
};

/** Adds a flag for each entry. The command gets its value under the entry's name, or nothing if it is not given. */
export function addOptions(command: Command, group: OptionGroup): Command {
  for (const [name, { flag, help, kind, choices, conflicts }] of Object.entries(group)) {
    const option = new Option(flag, help).conflicts(conflicts ?? []);
    option.attributeName = () => name;
    const parse = PARSERS[kind];
    if (parse) option.argParser<unknown>((text, earlier) => parse(text, earlier as never));
    if (choices) option.choices(choices);
    // Commander would give true for a `--no-` flag that is absent, and that would override samerun.json.
    if (option.negate) option.preset(false).negate = false;
    command.addOption(option);
  }
  return command;
}

/** For a command that takes no other option about environments. */
export function addPluginOption(command: Command): Command {
  return addOptions(command, { plugins: OPTIONS.environment.plugins });
}

export function addSelectionOptions(command: Command): Command {
  return addOptions(command.optionsGroup("Choosing runs:"), OPTIONS.selection);
}

export function addEnvironmentOptions(command: Command): Command {
  return addOptions(command.optionsGroup("The environment:"), { ...OPTIONS.environment, ...OPTIONS.declared }).option(
    "--config <file>",
    `read options and settings by path from this file (default: ${DEFAULT_FILE})`,
  );
}

export function addExecutionOptions(command: Command): Command {
  return addOptions(command.optionsGroup("Caps and isolation:"), { ...OPTIONS.limits, ...OPTIONS.isolation });
}

/** Everything that a command which replays archives takes, besides its own options. */
export function addReplayOptions(command: Command): Command {
  return addOptions(addExecutionOptions(addEnvironmentOptions(addSelectionOptions(command))), {
    jobs: OPTIONS.audit.jobs,
  });
}

export function addDisclosureOptions(command: Command): Command {
  return addOptions(command.optionsGroup("What reports show:"), OPTIONS.disclosure);
}

/** The flags, over what samerun.json in the current folder, or the file that `--config` names, holds. */
export async function configured<Given extends Flags>(flags: Given): Promise<Given> {
  const path = flags.config ?? (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
  if (path === undefined) return flags;
  // Imported late, since its schemas take longer to load than all that `--help` needs.
  const { readOptionsFile } = await import("../core/option-schemas.js");
  const file = await readOptionsFile(path);
  const settings = file.settings || flags.settings ? { ...file.settings, ...flags.settings } : undefined;
  return { ...file, ...flags, settings };
}

/** Refuses the first of these flags that was given. One that is ignored would seem to have shaped the result. */
export function refuseFlags<Given>(flags: Given, names: readonly (keyof Given & string)[], why: string): void {
  const name = names.find((each) => flags[each] !== undefined);
  if (name === undefined) return;
  const entry = ALL_OPTIONS[name];
  const flag = entry ? flagOf(entry) : `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  throw new InputError(`${flag} ${why}`);
}
