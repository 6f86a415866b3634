import { InputError } from "../../support/errors.js";
import { validate } from "../../support/validate.js";
import type { Format, ReadItem } from "../archive/archive-file.js";
import type { JsonRecord } from "../archive/json-records.js";
import { isJsonNumber, isJsonObject, type Json, spellingOf } from "../trace/json.js";
import { anyLine, TRACE_VERSION } from "./lines.js";
import { RunBuilder } from "./run-builder.js";

const NO_END = "the recording stopped before the run's end";

function startsRun(value: Json | undefined): boolean {
  return isJsonObject(value) && (isJsonNumber(value.samerun) || value.type === "run");
}

function refuseNewer(value: Json, where: string): void {
  if (!isJsonObject(value) || !isJsonNumber(value.samerun)) return;
  const version = spellingOf(value.samerun);
  if (!(Number(version) > TRACE_VERSION)) return;
  throw new InputError(
    `${where}: it is in version ${version} of the trace format, and this samerun reads version ${TRACE_VERSION}; upgrade samerun`,
  );
}

/** Follows a file line by line. A fault costs the run that it is in, and reading goes on at the next. */
class Runs {
  private run?: RunBuilder;
  /** The lines until the next run belong to one that was reported. */
  private skipping = false;
  /** A broken line, which is only a write cut short if its run has no more. */
  private torn?: string;

  constructor(private readonly source: string) {}

  *take(record: JsonRecord): Generator<ReadItem> {
    if ("value" in record && startsRun(record.value)) yield* this.close();
    if (!this.skipping) yield* this.follow(record);
    // The next run's first line may be broken too, and must be reported in its turn.
    if ("value" in record && isJsonObject(record.value) && record.value.type === "end") this.skipping = false;
  }

  private *follow(record: JsonRecord): Generator<ReadItem> {
    if (this.torn !== undefined) {
      yield this.abandon(this.torn);
    } else if ("value" in record) {
      yield* this.add(record.value, `line ${record.line}`);
    } else if (this.run) {
      this.torn = record.error;
    } else {
      yield this.abandon(record.error);
    }
  }

  *close(): Generator<ReadItem> {
    if (this.torn)
      yield { warning: `${this.torn}; the run ${JSON.stringify(this.run?.id)} is read as cut short there` };
    if (this.run) yield { trace: this.run.cutShort(this.torn ? `${NO_END} (${this.torn})` : NO_END) };
    this.run = undefined;
    this.torn = undefined;
    this.skipping = false;
  }

  private *add(value: Json, where: string): Generator<ReadItem> {
    let place = "";
    try {
      refuseNewer(value, where);
      const line = validate(anyLine, value, where);
      place = `${where}: `;
      if (line.type === "run") this.run = new RunBuilder(line, this.source);
      else if (!this.run) throw new InputError(`a "${line.type}" line needs a "run" line before it`);
      else if (line.type === "step") this.run.step(line);
      else if (line.type === "state") this.run.state(line);
      else if (line.type === "note") this.run.note(line);
      else {
        const trace = this.run.end(line);
        this.run = undefined;
        yield { trace };
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield this.abandon(place + error.message);
    }
  }

  private abandon(problem: string): ReadItem {
    const unreadable = this.run ? `${problem} (in run ${JSON.stringify(this.run.id)})` : problem;
    this.run = undefined;
    this.torn = undefined;
    this.skipping = true;
    return { unreadable };
  }
}

export const samerunFormat: Format = {
  name: "samerun",
  description: "samerun's own traces",

  async detect(file) {
    const head = await file.head();
    if (!head.includes('"samerun"')) return undefined;
    if (/^[ \t]*\{\s*"samerun"\s*:\s*\d/m.test(head)) return "archive";
    const first = await file.first();
    const line = Array.isArray(first) ? first[0] : first;
    return isJsonObject(line) && line.type === "run" && "samerun" in line ? "archive" : undefined;
  },

  async *read(file) {
    const runs = new Runs(file.source);
    for await (const record of file.rows()) yield* runs.take(record);
    yield* runs.close();
  },
};
