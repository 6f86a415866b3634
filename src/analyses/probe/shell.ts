/** What the lines typed into `samerun shell` mean. */
import { own } from "../../core/contract/compare.js";
import { isJsonObject, stringifyJson } from "../../core/trace/json.js";
import { errorFlagsDiffer, sameOutput } from "../../core/trace/output.js";
import { parseJson, tryParseJson } from "../../core/trace/parse-json.js";
import type { Action, Message } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import type { Branch, Grade, Passed } from "./branch.js";
import { actionText } from "./schema.js";

const HELP = {
  call: 'TOOL {"name": 1}   call a tool',
  cell: "CODE               run a cell; end a line with \\ to go on in the next",
  always: `.next              run the next archived action, and compare its output
.show              show that action without running it
.skip              leave that action out
.replace ACTION    run this call or cell in its place
.rest              run all of the archived actions that remain
.reply [TEXT]      end the turn, and show the user's next message
.answer TEXT       give the final answer
.chat              show what has been said
.state [TABLE]     list the tables, or print one
.verdict           ask the oracle
.save FILE         grade the branch, and write it as a trace
.exit              leave, as does Ctrl-D`,
};

const spoken = (messages: Message[]) =>
  messages.flatMap(({ role, text }) => (text && role !== "system" ? [`${role}: ${text}`] : []));

/** How a step's result stands to the archive's, unless the two are the same. */
function deviation({ number, archived: { output: archived, skip }, result }: Passed): string | undefined {
  if (!result) return `[step ${number} is not run: ${skip}]`;
  if ("unknown" in archived) return `[the archive has no output of step ${number}: ${archived.unknown}]`;
  const differs = `differs from step ${number} in the archive`;
  if (errorFlagsDiffer(archived, result)) return `[${differs}, where isError is ${archived.isError}]`;
  return sameOutput(archived.text, result.output) ? undefined : `[${differs}, which printed:]\n${archived.text}`;
}

function compared(passed: Passed): string {
  const remark = deviation(passed) ?? `[the same as step ${passed.number} in the archive]`;
  return passed.result ? `${passed.result.output.trimEnd()}\n${remark}` : remark;
}

function summaryOf(passed: Passed[]): string {
  const deviating = passed.filter(deviation);
  const count = `[${plural(passed.length, "step")} remained; ${passed.length - deviating.length} printed what the archive holds]`;
  return [...deviating.map(compared), count].join("\n");
}

function saved({ verdict, unknown }: Grade, path: string): string {
  const grade = verdict ? `It ${verdict.success ? "passes" : "fails"}` : `It has no verdict: ${unknown}`;
  return `Saved the branch to ${path}. ${grade}.`;
}

export class Shell {
  private unfinished = "";

  constructor(private readonly branch: Branch) {}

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
    const archived = this.branch.upcoming?.archived.action;
    if (archived && actionText(archived).trim() === actionText(action)) return compared(await this.branch.next());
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
    const { branch } = this;
    const needed = (what: string) => {
      if (operand === undefined) throw new InputError(`.${command} needs ${what}.`);
      return operand;
    };
    switch (command) {
      case "help":
        return [...this.branch.takes.map((kind) => HELP[kind]), HELP.always].join("\n");
      case "show":
        return this.heading();
      case "next":
        return `${this.heading()}\n${compared(await branch.next())}`;
      case "skip":
        return `${this.heading()}\n[step ${branch.skip().number} is left out]`;
      case "replace": {
        const action = this.actionOf(needed("a call or a cell"));
        const heading = this.heading();
        const { number, result } = await branch.next(action);
        return `${heading}\n${result?.output.trimEnd()}\n[${actionText(action)} ran in place of step ${number}]`;
      }
      case "rest":
        return summaryOf(await branch.rest());
      case "reply":
        return `user: ${await branch.reply(operand)}`;
      case "answer":
        branch.answer(needed("a text"));
        return "";
      case "chat":
        return spoken(branch.conversation).join("\n") || "The archive kept no messages.";
      case "save":
        return saved(await branch.save(needed("a file's name")), needed("a file's name"));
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

  private heading(): string {
    const { upcoming } = this.branch;
    if (!upcoming) throw new InputError("The archive has no further action.");
    return [...spoken(upcoming.before), `[step ${upcoming.number}] ${actionText(upcoming.archived.action)}`].join("\n");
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
