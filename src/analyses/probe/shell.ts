/** What the lines typed into `samerun shell` mean. */
import { own } from "../../core/contract/compare.js";
import { isJsonObject, stringifyJson } from "../../core/trace/json.js";
import { errorFlagsDiffer, sameOutput } from "../../core/trace/output.js";
import { parseJson, tryParseJson } from "../../core/trace/parse-json.js";
import type { Action, Step } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import type { Branch } from "./branch.js";
import { actionText } from "./schema.js";

const HELP = {
  call: 'TOOL {"name": 1}   call a tool',
  cell: "CODE               run a cell; end a line with \\ to go on in the next",
  always: `.next              run the next archived action, and compare its output
.show              show that action without running it
.state [TABLE]     list the tables, or print one
.verdict           ask the oracle
.exit              leave, as does Ctrl-D`,
};

export class Shell {
  /** The archived step that comes next, from 0. */
  private position: number;
  private unfinished = "";

  constructor(private readonly branch: Branch) {
    this.position = branch.at;
  }

  get prompt(): string {
    return this.unfinished ? "... " : "> ";
  }

  /** Gives what to print. An InputError leaves the branch as it was. */
  async take(line: string): Promise<string> {
    if (line.endsWith("\\")) {
      this.unfinished += `${line.slice(0, -1)}\n`;
      return "";
    }
    const text = (this.unfinished + line).trim();
    this.unfinished = "";
    if (!text) return "";
    const [, command, operand] = /^\.([a-z]+)(?:\s+(.+))?$/s.exec(text) ?? [];
    if (command) return this.obey(command, operand);
    const action = this.actionOf(text);
    const upcoming = this.branch.trace.steps[this.position];
    if (upcoming && actionText(upcoming.action).trim() === actionText(action)) return this.advance(upcoming);
    return (await this.branch.step(action)).output;
  }

  private actionOf(text: string): Action {
    const { takes } = this.branch;
    const [, tool, values] = /^([\w.:/-]+)(?:\s*(\{.*\}))?$/s.exec(text) ?? [];
    const isCall = values === undefined ? !takes.includes("cell") : isJsonObject(tryParseJson(values));
    if (tool && isCall && takes.includes("call")) return { kind: "call", tool, arguments: values ?? "{}" };
    if (takes.includes("cell")) return { kind: "cell", code: text };
    throw new InputError('Give a tool and its arguments as a JSON object, such as: search {"query": "x"}');
  }

  private async obey(command: string, operand: string | undefined): Promise<string> {
    switch (command) {
      case "help":
        return [...this.branch.takes.map((kind) => HELP[kind]), HELP.always].join("\n");
      case "show":
        return this.heading();
      case "next":
        return `${this.heading()}\n${await this.advance(this.upcoming())}`;
      case "state":
        return this.state(operand);
      case "verdict": {
        const { verdict, unknown } = await this.branch.verdict();
        return verdict ? JSON.stringify(verdict, null, 2) : `There is no verdict: ${unknown}`;
      }
      default:
        throw new InputError(`There is no command .${command}; see .help.`);
    }
  }

  private upcoming(): Step {
    const step = this.branch.trace.steps[this.position];
    if (!step) throw new InputError("The archive has no further action.");
    return step;
  }

  private heading(): string {
    return `[step ${this.position + 1}] ${actionText(this.upcoming().action)}`;
  }

  private async advance({ action, output: archived, skip }: Step): Promise<string> {
    const number = ++this.position;
    if (skip !== undefined) return `[step ${number} is not run: ${skip}]`;
    const { output, isError } = await this.branch.step(action);
    if ("unknown" in archived)
      return `${output.trimEnd()}\n[the archive has no output of step ${number}: ${archived.unknown}]`;
    if (errorFlagsDiffer(archived, { isError }))
      return `${output.trimEnd()}\n[differs from step ${number} in the archive, where isError is ${archived.isError}]`;
    if (sameOutput(archived.text, output)) return `${output.trimEnd()}\n[the same as step ${number} in the archive]`;
    return `${output.trimEnd()}\n[differs from step ${number} in the archive, which printed:]\n${archived.text}`;
  }

  private async state(name: string | undefined): Promise<string> {
    const tables = await this.branch.state();
    if (!tables) throw new InputError("The environment shows no state.");
    if (name === undefined) return Object.keys(tables).join("\n");
    const table = own(tables, name);
    if (!table) throw new InputError(`There is no table ${name}; .state lists them.`);
    const content = parseJson(table.json ?? JSON.stringify(`fingerprint ${table.fingerprint}`));
    return (table.form === "rows" && Array.isArray(content) ? content : [content]).map(stringifyJson).join("\n");
  }
}
