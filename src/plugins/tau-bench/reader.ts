import { z } from "zod";
import {
  type Archived,
  type ArchiveFile,
  checkLimit,
  type Format,
  foreignCallIn,
  InputError,
  isJsonObject,
  type Json,
  type JsonObject,
  listAt,
  parseJson,
  type ReadItem,
  schemas,
  stringifyJson,
  type Trace,
  validate,
} from "../../plugin.js";
import { message, readConversation } from "./conversation.js";

const count = schemas.number.pipe(z.int().nonnegative());

const runSchema = z.object({
  task_id: count,
  trial: count.default(0),
  reward: schemas.number.pipe(z.number()),
  traj: z.array(message),
  info: z
    .object({
      task: z.object({ user_id: z.string().optional() }).nullish(),
      reward_info: z.object({ info: schemas.object }).nullish(),
      error: z.string().nullish(),
    })
    .default({}),
});

type Run = z.output<typeof runSchema>;

const goalReached = z.object({ r_actions: schemas.number.pipe(z.literal(1)), gt_data_hash: z.string() });

/** Tools that only one domain has. */
const DOMAIN_TOOLS = { airline: /reservation|flight|airport|certificate/, retail: /order|product|^find_user_id/ };

/** The file does not name its domain, but the policy in the system prompt does, and so do most tools. */
function domainOf({ traj }: Run): string | undefined {
  const policy = /^# (airline|retail) agent policy/i.exec(traj[0]?.content ?? "")?.[1];
  if (policy) return policy.toLowerCase();
  const tools = traj.flatMap((each) => each.tool_calls ?? []).map((call) => call.function?.name ?? "");
  return Object.entries(DOMAIN_TOOLS).find(([, pattern]) => tools.some((tool) => pattern.test(tool)))?.[0];
}

function archivedOf({ reward, info }: Run, steps: number): Archived {
  const grading = info.reward_info?.info;
  if (!grading && reward === 0) {
    const reason = "the run was never graded; its reward of 0 is a default";
    return { absent: { verdict: reason, state: reason } };
  }
  const verdict = { success: reward === 1, parts: { reward }, ...(grading && { diagnostics: stringifyJson(grading) }) };
  const hash = goalReached.safeParse(grading).data?.gt_data_hash;
  if (hash === undefined) {
    const state = grading?.gt_data_hash ? "the archived hash is of a goal that the run missed" : "no hash was archived";
    return { verdict, absent: { state } };
  }
  return { verdict, states: [{ after: steps, tables: { data_hash: { form: "value", json: JSON.stringify(hash) } } }] };
}

function traceOf(file: ArchiveFile, run: Run, domain: string | undefined): Trace {
  const { steps, replies, said, gap } = readConversation(run.traj);
  const trace: Trace = {
    id: `tau-bench/${file.stem}/${run.task_id}/${run.trial}`,
    source: file.source,
    family: `${domain ?? "task"}-${run.task_id}`,
    archive: file.path,
    environment: "tau-bench",
    task: JSON.stringify({ index: run.task_id, user_id: run.info.task?.user_id, replies }),
    settings: domain ? { domain } : {},
    steps,
    conversation: said,
    stepsUnknown: gap,
    archived: archivedOf(run, steps.length),
  };
  if (domain) trace.apps = [domain];
  if (domain === "retail") {
    const text = "tau-bench does not record the task split; assumed task_split=test";
    trace.assumptions = [{ text, setting: { key: "task_split", value: "test" } }];
  }
  if (run.traj.length === 0) {
    trace.stepsUnknown = run.info.error ? "the run crashed, and tau-bench kept no messages" : "it has no messages";
  }
  return trace;
}

/** The grader searches the messages that went to the user, which are those without a call. */
export function taskOfBranch({ task, conversation = [] }: Trace): string {
  const replies = conversation.flatMap(({ role, text, calls }) => (role === "assistant" && !calls ? [text ?? ""] : []));
  return stringifyJson({ ...(parseJson(task) as JsonObject), replies });
}

function parseRun(value: Json, place: string): Run | string {
  try {
    const messages = listAt(value, "traj");
    const withCalls = messages.filter((each) => listAt(each, "tool_calls").length > 0);
    checkLimit("steps", withCalls.length, `${place} is over`);
    const foreign = messages.map(foreignCallIn).find(Boolean);
    if (foreign)
      throw new InputError(`${place}: a message has "${foreign.slice(0, 60)}", which is no call of tau-bench's`);
    return validate(runSchema, value, place);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return `${error.message}. A tau-bench run is {task_id, trial, reward, info, traj}; mend or remove this one.`;
  }
}

/** The results files that tau-bench's `run.py` writes. */
export const tauBenchFormat: Format = {
  name: "tau-bench",
  description: "tau-bench trajectories",

  async detect(file) {
    const head = await file.head();
    if (/^\s*(\[\s*)?\{\s*"task_id":\s*\d+,\s*"reward":\s*[\d.]+,\s*"info":\s*\{\s*"(task|error)"/.test(head)) {
      return "archive";
    }
    const first = await file.first();
    const rows = Array.isArray(first) ? first : [first];
    return rows.some((row) => isJsonObject(row) && "traj" in row && "task_id" in row) ? "archive" : undefined;
  },

  async *read(file): AsyncGenerator<ReadItem> {
    // One file is one domain, so a run that shows none, as when it crashed, waits for a run that does.
    const waiting: Run[] = [];
    let fileDomain: string | undefined;
    let number = 0;
    for await (const row of file.rows()) {
      number++;
      const run = "value" in row ? parseRun(row.value, `run ${number}`) : row.error;
      if (typeof run === "string") {
        yield { unreadable: run };
        continue;
      }
      waiting.push(run);
      fileDomain = domainOf(run) ?? fileDomain;
      if (fileDomain) for (const each of waiting.splice(0)) yield { trace: traceOf(file, each, fileDomain) };
    }
    for (const run of waiting) yield { trace: traceOf(file, run, undefined) };
  },
};
