/** Writes admitted runs as a training set: one conversation a line. */
import { join } from "node:path";
import { type Replayer, replayerFor } from "../../audit/prepare.js";
import { CONTROLS, conditionsFor } from "../../core/control.js";
import { Censored } from "../../core/environment/session.js";
import type { Plan } from "../../core/store/plan.js";
import { type JsonObject, stringifyJson } from "../../core/trace/json.js";
import type { Trace } from "../../core/trace/trace.js";
import { defined } from "../../core/trace-format/members.js";
import { TraceFile } from "../../core/trace-format/trace-file.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { chatMessages } from "./chat-messages.js";
import { type Description, describe } from "./describe.js";

const VERSION = 1;

export class ChatExport {
  private readonly replayer: Replayer;
  private readonly file: TraceFile;
  private readonly counts = { written: 0, notWhole: 0, withoutRequest: 0, withoutTools: 0 };
  /** Why an environment could not be asked. It is not asked again. */
  private readonly failures = new Map<string | undefined, string>();

  constructor(folder: string, plan: Plan) {
    this.file = new TraceFile(join(folder, "chat.jsonl"), "replace");
    this.replayer = replayerFor(plan);
  }

  async add(trace: Trace): Promise<void> {
    const { tools, cells } = await this.describe(trace);
    const { messages, lacksResults } = chatMessages(trace, cells);
    if (lacksResults || trace.stepsUnknown !== undefined) {
      this.counts.notWhole++;
      return;
    }
    const { id, source, family, model } = trace;
    const definitions = tools.map((tool) => ({ type: "function", function: defined(tool) as JsonObject }));
    const row = {
      version: VERSION,
      id,
      source,
      family,
      model,
      messages,
      tools: tools.length > 0 ? definitions : undefined,
    };
    this.file.append(`${stringifyJson(defined(row) as JsonObject)}\n`);
    this.counts.written++;
    if (!messages.some(({ role }) => role === "user")) this.counts.withoutRequest++;
    if (tools.length === 0) this.counts.withoutTools++;
  }

  /** What was written and what it lacks. */
  remarks(): string[] {
    const { written, notWhole, withoutRequest, withoutTools } = this.counts;
    const remarks: [number, string][] = [
      [notWhole, `Not written: ${plural(notWhole, "admitted run")} whose archive lacks a call or a result.`],
      [withoutRequest, `Without a message from the user: ${withoutRequest}.`],
      [withoutTools, `Without tool schemas: ${withoutTools}.`],
    ];
    return [
      `Wrote ${plural(written, "conversation")} to ${this.file.path}.`,
      ...remarks.flatMap(([count, remark]) => (count > 0 ? [remark] : [])),
      ...[...this.failures.values()].map((why) => `The environment could not describe its tools: ${why}`),
    ];
  }

  async close(): Promise<void> {
    this.file.close();
    await this.replayer.runner.close();
  }

  /** Constructs the run's environment, and runs no step in it. */
  private async describe(trace: Trace): Promise<Description> {
    const { environment, task, settings, tools } = trace;
    if (tools !== undefined || this.failures.has(environment)) return describe(trace);
    try {
      const spec = await this.replayer.environments.specFor(trace);
      const conditions = conditionsFor(CONTROLS.N, settings, 1);
      const session = await this.replayer.runner.session({ spec, task, settings, conditions, repetition: 1 });
      return await describe(trace, session).finally(() => session.end());
    } catch (error) {
      if (!(error instanceof InputError || error instanceof Censored)) throw error;
      this.failures.set(environment, error.message);
      return describe(trace);
    }
  }
}
