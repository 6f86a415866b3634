/** Reads files that hold a framework's own messages: as a list, under `messages`, or one a line. */
import { isDeepStrictEqual } from "node:util";
import {
  type ArchiveFile,
  type Format,
  InputError,
  isJsonObject,
  type Json,
  type LogEvent,
  listAt,
  memberOf,
  pairCalls,
  type ReadItem,
  stringifyJson,
} from "../../plugin.js";
import { declaredRun } from "./chat/declared-run.js";
import { isMessage } from "./chat/messages.js";
import { spokenIn } from "./chat/speech.js";
import { LEFT_OUT, type LoggedStep } from "./harnesses.js";
import { conversationIdOf } from "./metadata.js";
import { orUnreadable, type Run, RunBuilder } from "./runs.js";

const RECORDS_TO_TRY = 200;

export interface Dialect extends Pick<Format, "name" | "description"> {
  /** Text that only this framework writes. It decides whether more than a file's first value is worth a look. */
  sign: RegExp;
  /** Whether a message can only be this framework's. */
  isOwn(message: Json): boolean;
  /** The calls and results of a whole conversation. A result whose `unknown` is one of `LEFT_OUT` takes its call out. */
  events(messages: Json[], builder: RunBuilder): LogEvent[];
}

const REASONS_TO_LEAVE_OUT: string[] = Object.values(LEFT_OUT);

/** The steps of a dialect's events. */
export function pairLogged(events: LogEvent[]): Omit<Run, "id"> {
  const { steps, ...rest } = pairCalls(events);
  const logged = steps.map((step): LoggedStep => {
    const reason = "unknown" in step.output ? step.output.unknown : "";
    return REASONS_TO_LEAVE_OUT.includes(reason) ? { ...step, leftOut: reason } : step;
  });
  return { steps: logged, ...rest, ...spokenIn(events) };
}

/** The messages of a row that is a conversation, or some turns of one. */
function messagesIn(row: Json): Json[] | undefined {
  if (Array.isArray(row)) return row;
  const [history, reply] = [
    memberOf(row, "messages") ?? memberOf(row, "values", "messages"),
    memberOf(row, "responseMessages") ?? memberOf(row, "response", "messages"),
  ];
  return Array.isArray(history ?? reply) ? [...listAt(history), ...listAt(reply)] : undefined;
}

/** A top-level list holds either the messages of one conversation, or rows. */
const rowsIn = (value: Json) => (Array.isArray(value) && value[0] && messagesIn(value[0]) ? value : [value]);

/** Whether `later` is `earlier` saved again, perhaps with more. A last message may have grown meanwhile. */
function continues(earlier: Json[], later: Json[]): boolean {
  const settled = earlier.slice(0, Math.max(1, earlier.length - 1));
  return later.length >= earlier.length && isDeepStrictEqual(settled, later.slice(0, settled.length));
}

/** A later turn may hold all of the history, only its end, or none of it. */
function joined(earlier: Json[], later: Json[]): Json[] {
  if (continues(earlier, later)) return later;
  const overlap = later.findIndex((message) => isDeepStrictEqual(message, earlier.at(-1))) + 1;
  const repeatsEnd = overlap > 0 && isDeepStrictEqual(earlier.slice(-overlap), later.slice(0, overlap));
  return earlier.concat(repeatsEnd ? later.slice(overlap) : later);
}

interface Conversation {
  run: Partial<Run> & { id: string };
  messages: Json[];
  /** Its turns may lie on any line, so one that is unreadable may be its own. */
  isSpread: boolean;
}

function conversationOf(row: Json, messages: Json[], position: number, place: string): Conversation {
  const holders = [row, memberOf(row, "config", "configurable"), memberOf(row, "metadata"), ...messages.slice(0, 1)];
  const tie = holders.map(conversationIdOf).find(Boolean);
  const metadata = [row, ...messages].map((each) => memberOf(each, "metadata")).find(isJsonObject);
  const declared = isJsonObject(row) ? declaredRun(row, place) : {};
  const id = tie ?? declared.id ?? String(position);
  return { run: { task: stringifyJson(metadata ?? {}), ...declared, id }, messages, isSpread: tie !== undefined };
}

async function* read(file: ArchiveFile, dialect: Dialect): AsyncGenerator<ReadItem> {
  const builder = new RunBuilder(file);
  const open = new Map<string, Conversation>();
  let [position, lost] = [0, undefined as string | undefined];

  const finish = ({ run, messages, isSpread }: Conversation) =>
    orUnreadable(`run ${run.id}`, () =>
      builder.trace({ ...run, gap: isSpread ? lost : undefined, ...pairLogged(dialect.events(messages, builder)) }),
    );

  function* add(row: Json, place: string): Generator<ReadItem> {
    const messages = messagesIn(row);
    if (!messages && !dialect.isOwn(row) && !isMessage(row)) throw new InputError('expected a list of "messages"');
    const next = messages
      ? conversationOf(row, messages, ++position, place)
      : { run: { id: conversationIdOf(row) ?? "1" }, messages: [row], isSpread: true };
    const earlier = open.get(next.run.id);
    if (earlier && !messages) earlier.messages.push(row);
    else if (earlier && (next.isSpread || continues(earlier.messages, next.messages))) {
      earlier.messages = joined(earlier.messages, next.messages);
      earlier.run = { ...next.run, ...earlier.run, ...(next.run.archived && { archived: next.run.archived }) };
    } else if (next.isSpread || memberOf(row, "id") !== undefined) {
      if (earlier) yield* finish(earlier);
      open.set(next.run.id, next);
    } else yield* finish(next);
  }

  for await (const record of file.records()) {
    const place = `line ${record.line}`;
    for (const row of "value" in record ? rowsIn(record.value) : [null]) {
      try {
        if ("error" in record) throw new InputError(record.error);
        yield* add(row, place);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        lost ??= `${place} of the log is unreadable`;
        yield { unreadable: error.message.startsWith(place) ? error.message : `${place}: ${error.message}` };
      }
    }
  }
  for (const conversation of open.values()) yield* finish(conversation);
  yield* builder.warnings();
}

async function isOfDialect(file: ArchiveFile, { sign, isOwn }: Dialect): Promise<boolean> {
  const holdsOwn = (value: Json) => rowsIn(value).some((row) => (messagesIn(row) ?? [row]).some(isOwn));
  const first = await file.first();
  if (first !== undefined && holdsOwn(first)) return true;
  const head = await file.head();
  if (!/^\s*[[{]/.test(head) || !sign.test(head)) return false;
  let tried = 0;
  for await (const record of file.records()) {
    if ("value" in record && holdsOwn(record.value)) return true;
    if (++tried === RECORDS_TO_TRY) break;
  }
  // A broken file is ours to report.
  return first === undefined;
}

export function messageListFormat(dialect: Dialect): Format {
  return {
    name: dialect.name,
    description: dialect.description,
    detect: async (file) => ((await isOfDialect(file, dialect)) ? "archive" : undefined),
    read: (file) => read(file, dialect),
  };
}
