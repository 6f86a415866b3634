/** What the user declares about runs that their log does not say: `--tasks` and `--from-log`. */
import picomatch from "picomatch";
import { readJsonFile } from "../core/archive/json-records.js";
import type { Selection } from "../core/store/plan.js";
import { isJsonObject, type JsonText, keysOf, stringifyJson } from "../core/trace/json.js";
import type { Step, Trace } from "../core/trace/trace.js";
import { InputError } from "../support/errors.js";
import { caseMatcher, endsOf } from "./select.js";

const FROM_LOG = "--from-log declares that this tool is not run";
const FORM = 'Write an object from run ids to tasks, such as {"monday/1": {"customer": "ada"}}.';

/** Gives a run's task: that of the longest end of its id which the file lists, else of the first glob that fits. */
async function readTasks(path: string): Promise<(id: string) => JsonText | undefined> {
  const listed = await readJsonFile(path);
  if (!isJsonObject(listed)) throw new InputError(`--tasks ${path}: it holds no object. ${FORM}`);
  const tasks = new Map<string, JsonText>();
  for (const key of keysOf(listed)) {
    const task = listed[key];
    if (!isJsonObject(task)) throw new InputError(`--tasks ${path}: the task of "${key}" is no object. ${FORM}`);
    tasks.set(key, stringifyJson(task));
  }
  const globs = [...tasks].flatMap(([key, task]) => (/[*?[{]/.test(key) ? { task, fits: caseMatcher([key]) } : []));
  return (id) => {
    // A run without a name of its own is known by its file's, as `monday/1` is by `monday`.
    const end = [...endsOf(id), ...endsOf(id.replace(/\/[^/]*$/, ""))].find((each) => tasks.has(each));
    return end === undefined ? globs.find(({ fits }) => fits(id))?.task : tasks.get(end);
  };
}

/** Gives a function that applies both options to a trace. A run that `--tasks` does not list keeps its own task. */
export async function declarationsOf({ tasks, fromLog = [] }: Pick<Selection, "tasks" | "fromLog">) {
  const taskOf = tasks === undefined ? undefined : await readTasks(tasks);
  const isFromLog = picomatch(fromLog.filter(Boolean), { bash: true, dot: true, nonegate: true });
  const declared = (step: Step): Step =>
    step.action.tool && isFromLog(step.action.tool) ? { ...step, skip: FROM_LOG, noEffect: true } : step;
  return (trace: Trace): Trace => ({
    ...trace,
    task: taskOf?.(trace.id) ?? trace.task,
    steps: trace.steps.map(declared),
  });
}
