/** Release 2 keeps each command and its whole output beside the messages, so its templates do not matter. */
import { InputError, type Json, listAt, memberOf, scalarText, stringAt } from "../../../plugin.js";
import { type Commands, commandStep, NO_RESULT, type Result, SUBMIT, submitting, TIMED_OUT } from "./commands.js";

const NOT_EXECUTED = "action was not executed";

const extraOf = (message: Json | undefined, key: string) => memberOf(message, "extra", key);
const isResult = (message: Json) => extraOf(message, "returncode") !== undefined;
const callIdOf = (value: Json | undefined) => stringAt(value, "tool_call_id") ?? stringAt(value, "call_id");
const wasRun = (result: Json | undefined) => result && extraOf(result, "exception_info") !== NOT_EXECUTED;

function resultOf(message: Json): Result {
  const text = stringAt(message, "extra", "raw_output");
  const output = text === undefined ? NO_RESULT : { text };
  if (extraOf(message, "exception_type") === "TimeoutExpired") {
    return { output: text === undefined ? output : { text: text.replace(/\r\n?/g, "\n") }, ...KILLED };
  }
  if (extraOf(message, "exception_info")) return { output: NO_RESULT, skip: "the harness failed to run it" };
  const code = scalarText(extraOf(message, "returncode"));
  if (!/^-?\d{1,9}$/.test(code)) throw new InputError(`a result's "returncode" is not a whole number`);
  return { output, exitCode: Number(code) };
}

const KILLED = { exitCode: TIMED_OUT, timedOut: true };

/** One turn: a message's actions, and the messages up to the next that has any. */
function addTurn(found: Commands, turn: number, actions: Json[], after: Json[]): void {
  const results = after.filter(isResult);
  const paired = actions.map((action) => {
    const at = results.findIndex((result) => callIdOf(result) === callIdOf(action));
    return at < 0 ? undefined : results.splice(at, 1)[0];
  });
  const commands = actions.map((action) => stringAt(action, "command"));
  const exit = after.find((message) => extraOf(message, "exit_status") === "Submitted");
  const interruption = after.map((message) => extraOf(message, "interrupt_type")).find(Boolean);
  // Submitting ends the turn at once, and most agents then keep none of that turn's results.
  const open = commands.flatMap((command, at) => (wasRun(paired[at]) ? [] : [{ command, at }]));
  const submitter = (open.find(({ command }) => command?.includes(SUBMIT)) ?? open.at(-1))?.at;
  for (const [at, command] of commands.entries()) {
    if (command === undefined) throw new InputError('an action has no "command" that is text');
    const result = paired[at];
    const add = (outcome: Result) => found.steps.push(commandStep(command, turn, outcome));
    if (result && wasRun(result)) add(resultOf(result));
    else if (exit && at === submitter) {
      add({ output: submitting(stringAt(exit, "extra", "submission") ?? ""), exitCode: 0 });
      break;
    } else if (interruption === "UserRejection") break;
    else if (!exit && (result || interruption)) add({ output: NO_RESULT, skip: "it may have been interrupted" });
    else add({ output: NO_RESULT });
  }
  if (results.length > 0 || (exit && submitter === undefined)) found.orphanAfter ??= found.steps.length;
}

export function commandsOfRelease2(messages: Json[]): Commands {
  const found: Commands = { steps: [] };
  const starts = messages.flatMap((message, index) => (listAt(message, "extra", "actions").length > 0 ? [index] : []));
  addTurn(found, 0, [], messages.slice(0, starts[0]));
  for (const [turn, start] of starts.entries()) {
    try {
      addTurn(found, turn, listAt(messages[start], "extra", "actions"), messages.slice(start + 1, starts[turn + 1]));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`the turn at messages[${start}]: ${error.message}; give the file as it was saved`);
    }
  }
  return found;
}
