/** Makes a coding run of any log, given the name of its tool that runs a command. */
import { quote } from "shell-quote";
import { type Assumption, memberOf, type Step, type Trace, tryParseJson } from "../../plugin.js";

const ARGUMENT_NAMES = ["command", "cmd", "script"];

function commandIn(argumentsJson: string): string | undefined {
  const values = tryParseJson(argumentsJson);
  const command = ARGUMENT_NAMES.map((name) => memberOf(values, name)).find((value) => value != null);
  if (Array.isArray(command) && command.every((word) => typeof word === "string")) return quote(command);
  return typeof command === "string" ? command : undefined;
}

function asCommand(step: Step, tool: string): Step {
  const { action } = step;
  if (step.skip !== undefined || (action.kind === "cell" && action.tool === tool)) return step;
  if (action.kind === "cell" || action.tool !== tool) {
    return { ...step, skip: "it is not the shell tool; if it changes nothing, name it with --from-log" };
  }
  const code = commandIn(action.arguments);
  if (code === undefined) return { ...step, skip: `it has no argument named ${ARGUMENT_NAMES.join(" or ")}` };
  return { ...step, action: { kind: "cell", code, tool } };
}

const INSPECT: Assumption = {
  text: "the tool prints errors before other output, as Inspect's bash does; --set harness=plain merges the two",
  setting: { key: "harness", value: "inspect" },
};

export function withShellTool(trace: Trace, tool: string): Trace {
  const isInspect = /\/epoch-\d+\//.test(trace.id) && trace.settings.harness === undefined;
  return {
    ...trace,
    environment: "shell",
    steps: trace.steps.map((step) => asCommand(step, tool)),
    settings: { container: true, ...(isInspect && { harness: "inspect" }), ...trace.settings },
    assumptions: [...(trace.assumptions ?? []), ...(isInspect ? [INSPECT] : [])],
  };
}
