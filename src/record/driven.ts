/** Lets an agent in any language drive the recorder: it sends a line of JSON, and gets one back. */
import { z } from "zod";
import { Censored } from "../core/environment/session.js";
import { isJsonObject, type Json } from "../core/trace/json.js";
import { anyJson } from "../core/trace/json-schemas.js";
import { JsonSyntaxError, parseJson } from "../core/trace/parse-json.js";
import { InputError } from "../support/errors.js";
import { validate } from "../support/validate.js";
import type { BatchResult } from "./batch.js";
import { actionInput, declaration, scriptedRun } from "./inputs.js";
import type { Recorder } from "./recorder.js";
import type { Recording } from "./recording.js";

const noteInput = z.strictObject({ note: z.string(), value: anyJson });
const finishInput = z.strictObject({ finish: z.literal(true) });

export class DrivenRecorder {
  readonly result: BatchResult = { recorded: 0, skipped: 0, incomplete: [], unstarted: [] };
  /** How many lines were refused. */
  refused = 0;
  private recording?: Recording;

  constructor(private readonly recorder: Recorder) {}

  /** A line that is refused gets `{error}`, and changes nothing. */
  async answer(text: string, line: number): Promise<object> {
    try {
      return await this.handle(parseJson(text.replace(/^\ufeff/, "")), `line ${line}`);
    } catch (error) {
      if (error instanceof Censored && this.recording) return { error: error.message, ending: error.censor.ending };
      if (!(error instanceof InputError || error instanceof JsonSyntaxError || error instanceof Censored)) throw error;
      this.refused++;
      return { error: error instanceof JsonSyntaxError ? `line ${line}: ${error.message}` : error.message };
    }
  }

  /** Marks an unfinished run as incomplete, since an agent that left without `finish` may have been killed. */
  async hangUp(): Promise<void> {
    if (this.recording) await this.finish(this.recording, 'the input ended before {"finish": true}');
  }

  private async handle(request: Json, where: string): Promise<object> {
    if (!isJsonObject(request)) throw new InputError(`${where}: expected an object`);
    const { recording } = this;
    if (!recording) return this.start(request, where);
    if ("finish" in request) {
      validate(finishInput, request, where);
      return this.finish(recording);
    }
    if ("note" in request) {
      const { note, value } = validate(noteInput, request, where);
      recording.note(note, value);
      return {};
    }
    if ("id" in request && !("tool" in request || "code" in request)) {
      throw new InputError(`${where}: a run is under way; end it with {"finish": true} first`);
    }
    const { action, turn } = validate(actionInput, request, where);
    const { output, failed = false } = await recording.step(action, turn);
    return { output, failed };
  }

  private async start(request: Record<string, Json>, where: string): Promise<object> {
    if (!("id" in request) || "tool" in request) {
      throw new InputError(`${where}: no run is under way; start one with {"id": "run-1", "task": {}}`);
    }
    if (!("calls" in request)) {
      this.recording = await this.recorder.start(validate(declaration, request, where));
      return { started: this.recording.id };
    }
    const run = validate(scriptedRun, request, where);
    const recording = await this.recorder.start(run);
    await Promise.allSettled(run.calls.map(({ action, turn }) => recording.step(action, turn)));
    return this.finish(recording);
  }

  private async finish(recording: Recording, reason?: string): Promise<object> {
    this.recording = undefined;
    const { id, steps, archived, incomplete } = await recording.finish({ incomplete: reason });
    this.result.recorded++;
    if (incomplete !== undefined) this.result.incomplete.push({ id, reason: incomplete });
    return { finished: id, steps: steps.length, verdict: archived.verdict, incomplete };
  }
}
