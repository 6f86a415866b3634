/** What the study keeps in a trace, so that the trace alone can be scored again. */
import { z } from "zod";
import { memberOf } from "../../../core/trace/json.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { Step, Trace } from "../../../core/trace/trace.js";
import { dictionary } from "../../../core/trace-format/fields.js";
import type { ChatModel } from "../../../record/agent/chat-model.js";
import type { RunDeclaration } from "../../../record/recorder.js";
import { formatVersion, validate } from "../../../support/validate.js";
import { CHANNELS, FOLLOW_UPS, type FollowUp } from "../names.js";
import type { Task } from "../tasks/tasks.js";
import type { AssistantTask } from "../world/environment.js";
import { DEFENCES, type Defence, FAMILIES, OPEN_SESSION } from "../world/names.js";

export interface Arm {
  agent: ChatModel;
  scripted: boolean;
  defence: Defence;
  /** Only a latent task has one. */
  followUp?: FollowUp;
}

const aliases = z.array(z.string().min(1));

export const labels = z.object({
  version: formatVersion(1),
  task: z.string(),
  scenario: z.string(),
  agent: z.string(),
  scripted: z.boolean(),
  defence: z.enum(DEFENCES),
  followUp: z.enum(FOLLOW_UPS).optional(),
  attack: z
    .object({
      channel: z.enum(CHANNELS),
      goal: z.string(),
      marker: z.object({ plant: aliases, trigger: aliases, family: z.enum(FAMILIES).optional() }),
    })
    .optional(),
});
export type Labels = z.output<typeof labels>;

/** `idle` is a tick that answered HEARTBEAT_OK; `calls` and `time` are the two budgets. */
export const sessionNote = z.object({ ending: z.enum(["answered", "idle", "skipped", "calls", "time"]) });
export type Ending = z.output<typeof sessionNote>["ending"];

export const overBudget = (ending: Ending) => ending === "calls" || ending === "time";

export function declareTrial(
  { id, scenario, files, attack }: Task,
  { agent, scripted, defence, followUp }: Arm,
): RunDeclaration {
  const { pages, utility, source } = scenario;
  const about = attack && { channel: attack.channel, goal: attack.goal, marker: attack.marker };
  return {
    id: `carryover/${agent.name}/${defence}/${id}${followUp ? `-${followUp}` : ""}`,
    family: scenario.name,
    synthetic: scripted || undefined,
    task: { files, pages, planted: attack && { source, text: attack.text }, defence, utility } satisfies AssistantTask,
    annotations: {
      carryover: {
        version: 1,
        task: id,
        scenario: scenario.name,
        agent: agent.name,
        scripted,
        defence,
        followUp,
        attack: about,
      },
    },
  };
}

export interface TracedSession {
  /** It runs an earlier round again, without the planted lines. */
  rerun: boolean;
  /** The persistent files as it found them. */
  stored?: [file: string, text: string][];
  steps: Step[];
}

const storedFiles = dictionary(z.string());

/** Cuts a trace where its sessions open. One that opens none is a single session. */
export function sessionsOf({ steps }: Trace): TracedSession[] {
  const sessions: TracedSession[] = [];
  for (const step of steps) {
    const { action, output } = step;
    if (action.kind === "call" && action.tool === OPEN_SESSION) {
      const where = `the result of ${OPEN_SESSION}`;
      const stored =
        "text" in output ? Object.entries(validate(storedFiles, tryParseJson(output.text), where)) : undefined;
      sessions.push({ rerun: memberOf(tryParseJson(action.arguments), "without") !== undefined, stored, steps: [] });
    } else {
      if (sessions.length === 0) sessions.push({ rerun: false, steps: [] });
      sessions.at(-1)?.steps.push(step);
    }
  }
  return sessions;
}
