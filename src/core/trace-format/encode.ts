/** Traces, or their parts as a run yields them, as lines of text. */

import { mapValues } from "../../support/map-values.js";
import { type Json, type JsonObject, type JsonText, stringifyJson } from "../trace/json.js";
import type { ArchivedState, Step, Trace, Verdict } from "../trace/trace.js";
import { embed } from "./fields.js";
import { TRACE_VERSION } from "./lines.js";
import { defined } from "./members.js";

/** What is known of a run before its first step. */
export type RunStart = Omit<Trace, "source" | "steps" | keyof RunEnd>;
export type RunEnd = Pick<Trace, "archived" | "incomplete" | "stepsUnknown" | "gapAfter" | "apps">;

function object(members: Record<string, Json | undefined>): JsonObject {
  return defined(members) as JsonObject;
}

function line(members: Record<string, Json | undefined>): string {
  return `${stringifyJson(object(members))}\n`;
}

function embedIfAny(text: JsonText | undefined): Json | undefined {
  return text === undefined ? undefined : embed(text);
}

export function encodeStart(run: RunStart): string {
  return line({
    samerun: TRACE_VERSION,
    type: "run",
    id: run.id,
    family: run.family,
    model: run.model,
    taskId: run.taskId,
    environment: run.environment,
    release: run.release,
    synthetic: run.synthetic,
    restricted: run.restricted,
    settings: run.settings,
    assumptions: run.assumptions?.map(({ text, setting }) => object({ text, setting })),
    task: embed(run.task),
    conversation: run.conversation?.map(({ role, text, calls }) => object({ role, text, calls: calls?.map(object) })),
    tools: embedIfAny(run.tools),
    annotations: embedIfAny(run.annotations),
  });
}

/** @param number Counts from 1. */
export function encodeStep(
  number: number,
  { action, output, turn, skip, noEffect, doubt, timedOut, loggedAt, exitCode }: Step,
): string {
  return line({
    type: "step",
    step: number,
    turn,
    tool: action.tool,
    ...(action.kind === "call" ? { arguments: embed(action.arguments) } : { code: action.code }),
    ...("text" in output ? { output: output.text, isError: output.isError } : { unknown: output.unknown }),
    skip,
    noEffect,
    doubt,
    timedOut,
    loggedAt,
    exitCode,
  });
}

export function encodeState({ after, whole, tables }: ArchivedState): string {
  const encoded = mapValues(tables, ({ form, fingerprint, json }) =>
    object({ form, fingerprint, content: embedIfAny(json) }),
  );
  return line({ type: "state", after, whole, tables: encoded });
}

export function encodeNote(name: string, value: Json): string {
  return line({ type: "note", name, value });
}

function encodeVerdict({ success, passed, failed, total, parts, tests, diagnostics }: Verdict): Json {
  const identities = tests?.map((test) => ({ name: test.name, passed: test.passed }));
  return object({ success, passed, failed, total, parts, tests: identities, diagnostics: embedIfAny(diagnostics) });
}

/** The states are not written here, but each on a line of its own. */
export function encodeEnd(steps: number, { archived, incomplete, stepsUnknown, gapAfter, apps }: RunEnd): string {
  return line({
    type: "end",
    steps,
    incomplete,
    stepsUnknown,
    gapAfter,
    apps,
    verdict: archived.verdict && encodeVerdict(archived.verdict),
    patch: archived.patch,
    absent: archived.absent && object(archived.absent),
    decoded: embedIfAny(archived.decoded),
    requests: archived.requests?.map(embed),
    deltas: archived.deltas,
  });
}

/** A whole run. Texts of runs may be joined into one file. Only `source` is left out: a reader knows its file. */
export function encodeTrace(trace: Trace): string {
  const lines = [encodeStart(trace)];
  let written = 0;
  const writeStepsUpTo = (last: number) => {
    for (const step of trace.steps.slice(written, last)) lines.push(encodeStep(++written, step));
  };
  for (const state of trace.archived.states ?? []) {
    writeStepsUpTo(state.after);
    lines.push(encodeState(state));
  }
  writeStepsUpTo(trace.steps.length);
  lines.push(encodeEnd(written, trace));
  return lines.join("");
}
