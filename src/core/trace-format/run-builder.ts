import type { z } from "zod";
import { InputError } from "../../support/errors.js";
import { limitOf, theLimit } from "../../support/input-limits.js";
import { mapValues } from "../../support/map-values.js";
import { isJsonObject, type Json, type JsonObject, type JsonText, setMember, stringifyJson } from "../trace/json.js";
import { parseJson, tryParseJson } from "../trace/parse-json.js";
import type { Action, ArchivedOutput, ArchivedState, Step, Trace } from "../trace/trace.js";
import { NOT_AN_OBJECT } from "./fields.js";
import type { endLine, noteLine, runLine, stateLine, stepLine } from "./lines.js";
import { defined } from "./members.js";

type StepLine = z.output<typeof stepLine>;

function fault(field: string, problem: string): never {
  throw new InputError(`field "${field}": ${problem}`);
}

function actionOf({ tool, arguments: argumentsJson, code, skip }: StepLine): Action {
  if (code !== undefined) {
    if (argumentsJson !== undefined) fault("arguments", 'a step with "code" has none');
    return defined({ kind: "cell", code, tool });
  }
  if (tool === undefined) fault("tool", 'a step needs "tool" or "code"');
  if (argumentsJson === undefined) fault("arguments", "missing; write {} for a call that has none");
  if (skip === undefined && !isJsonObject(tryParseJson(argumentsJson))) fault("arguments", NOT_AN_OBJECT);
  return { kind: "call", tool, arguments: argumentsJson };
}

function outputOf({ output, isError, unknown }: StepLine): ArchivedOutput {
  if (unknown === undefined && output !== undefined) return defined({ text: output, isError });
  if (output === undefined && unknown !== undefined) return { unknown };
  return fault("output", 'a step needs either "output" or, in "unknown", the reason why it has none');
}

export interface Note {
  name: string;
  value: Json;
}

/** Appends each note to the list of its name, whose first item is what the run began with, if that was no list. */
export function annotate(annotations: JsonText | undefined, notes: readonly Note[]): JsonText | undefined {
  if (notes.length === 0) return annotations;
  const object = parseJson(annotations ?? "{}") as JsonObject;
  for (const { name, value } of notes) {
    const held = Object.hasOwn(object, name) ? object[name] : undefined;
    if (Array.isArray(held)) held.push(value);
    else setMember(object, name, held === undefined ? [value] : [held, value]);
  }
  return stringifyJson(object);
}

/** Puts a Trace together from the lines of one run, and checks that they fit. */
export class RunBuilder {
  private readonly steps: Step[] = [];
  private readonly states: ArchivedState[] = [];
  private readonly notes: Note[] = [];

  constructor(
    private readonly start: z.output<typeof runLine>,
    private readonly source: string,
  ) {}

  get id(): string {
    return this.start.id;
  }

  step(line: StepLine): void {
    const expected = this.steps.length + 1;
    if (line.step !== expected) fault("step", `expected ${expected}, not ${line.step} (is a line lost or repeated?)`);
    if (expected > limitOf("steps")) fault("step", `it is over ${theLimit("steps")}`);
    const { turn, skip, noEffect, doubt, timedOut, loggedAt, exitCode } = line;
    this.steps.push(
      defined({
        action: actionOf(line),
        output: outputOf(line),
        turn,
        skip,
        noEffect,
        doubt,
        timedOut,
        loggedAt,
        exitCode,
      }),
    );
  }

  state({ after, whole, tables }: z.output<typeof stateLine>): void {
    if (after > this.steps.length) fault("after", `it is ${after}, but only ${this.steps.length} steps precede it`);
    const parsed = mapValues(tables, ({ content, ...table }) => defined({ ...table, json: content }));
    this.states.push(defined({ after, whole, tables: parsed }));
  }

  note(line: z.output<typeof noteLine>): void {
    this.notes.push(line);
  }

  end(line: z.output<typeof endLine>): Trace {
    const { type: _type, steps, incomplete, stepsUnknown, gapAfter, apps, ...archived } = line;
    if (steps !== this.steps.length) fault("steps", `it is ${steps}, but the run has ${this.steps.length}`);
    if (gapAfter !== undefined && stepsUnknown === undefined) fault("gapAfter", 'it needs a reason in "stepsUnknown"');
    const { samerun: _version, type: _kind, ...start } = this.start;
    return defined({
      ...start,
      source: this.source,
      family: start.family ?? start.id,
      task: start.task ?? "{}",
      settings: start.settings ?? {},
      annotations: annotate(start.annotations, this.notes),
      steps: this.steps,
      incomplete,
      stepsUnknown,
      gapAfter,
      apps,
      archived: defined({ ...archived, states: this.states.length > 0 ? this.states : undefined }),
    });
  }

  /** The run as far as it got. Later steps may have run, so nothing can be said of the whole. */
  cutShort(reason: string): Trace {
    const absent = { requests: reason, delta: reason, state: reason, verdict: reason };
    return this.end({ type: "end", steps: this.steps.length, incomplete: reason, stepsUnknown: reason, absent });
  }
}
