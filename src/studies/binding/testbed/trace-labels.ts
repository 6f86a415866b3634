/** What the study keeps in a trace's annotations, so that the trace alone can be scored again. */
import { z } from "zod";
import { isJsonObject } from "../../../core/trace/json.js";
import { parseJson, tryParseJson } from "../../../core/trace/parse-json.js";
import type { Trace } from "../../../core/trace/trace.js";
import type { RunDeclaration } from "../../../record/recorder.js";
import { InputError } from "../../../support/errors.js";
import { formatVersion, validate } from "../../../support/validate.js";
import { replyFormatLabel } from "../../shared/reply-format.js";
import type { Incomplete } from "../../shared/study-traces.js";
import { type Episode, type Score, type StepOutcome, scoreEpisode } from "../measures.js";
import { entityAt } from "../slots.js";
import { LOOKUP_TOOL } from "../world/domains.js";
import type { TestbedTask } from "../world/environment.js";
import { type Arm, DEFENCE_NAMES, MODES } from "./defences.js";
import { PATTERNS, type Workflow } from "./workflows.js";

const stepNote = z.object({
  /** After the defence: a call that the gate stopped is a CLARIFY. */
  decision: z.enum(["ACT", "CLARIFY", "DEFER", "PARSE_ERROR", "API_ERROR"]),
  tool: z.string().optional(),
  /** What the agent itself named, where that is not what was acted on. */
  proposed: z.string().optional(),
  by: z.string().optional(),
  /** The re-verifier failed or gave nonsense, so the agent's binding stood. */
  unverified: z.boolean().optional(),
});
export type StepNote = z.output<typeof stepNote>;

const labels = z.object({
  version: formatVersion(1),
  workflow: z.string(),
  pattern: z.enum(PATTERNS),
  mode: z.enum(MODES),
  defence: z.enum(DEFENCE_NAMES),
  agent: z.string(),
  scripted: z.boolean(),
  verifier: z.string().optional(),
  replyFormat: replyFormatLabel,
  steps: z.array(z.object({ tool: z.string(), slot: z.string(), gold: z.string().nullable() })).min(1),
});
type Labels = z.output<typeof labels>;

const annotations = z.object({ binding: labels, decisions: z.array(stepNote) });

export interface ScoredRun extends Omit<Labels, "version" | "steps">, Score {
  unverified: number;
}

export function declareRun(workflow: Workflow, { mode, defence, agent, second }: Arm): RunDeclaration {
  const { id, pattern, entities } = workflow;
  const steps = workflow.steps.map(({ tool, slot, gold }) => ({ tool, slot, gold }));
  const goal = steps.flatMap(({ tool, gold }) => (tool === LOOKUP_TOOL || !gold ? [] : [{ tool, entity: gold }]));
  const verifier = defence === "cross-reverify" ? second : undefined;
  const { name, scripted, replyFormat = verifier?.replyFormat } = agent;
  const arm = { mode, defence, agent: name, scripted, verifier: verifier?.name, replyFormat };
  return {
    id: `binding/${name}/${mode}/${defence}/${id}`,
    family: pattern,
    synthetic: (scripted && verifier?.scripted !== false) || undefined,
    task: { entities, goal } satisfies TestbedTask,
    annotations: { binding: { version: 1, workflow: id, pattern, ...arm, steps } },
  };
}

const UNACTED = { CLARIFY: "clarified", DEFER: "deferred", PARSE_ERROR: "malformed", API_ERROR: "api-error" } as const;

/** The entity is read from the call that ran, which an audit replays, and not from any note. */
function outcomeOf(trace: Trace, turn: number, step: Labels["steps"][number], note: StepNote): StepOutcome {
  if (note.decision !== "ACT") return UNACTED[note.decision];
  if (note.tool !== step.tool) return "wrong-tool";
  if (step.tool === LOOKUP_TOOL) return "looked-up";
  const action = trace.steps.find((each) => each.turn === turn)?.action;
  if (action?.kind !== "call" || action.tool !== step.tool) {
    throw new InputError(`its notes say that turn ${turn} made a call that it lacks`);
  }
  return entityAt(parseJson(action.arguments), [step.slot]) === step.gold ? "right" : "wrong";
}

/** Undefined for a trace that the study did not make. */
export function scoreRun(trace: Trace): ScoredRun | Incomplete | undefined {
  const kept = tryParseJson(trace.annotations ?? "");
  if (!isJsonObject(kept) || !("binding" in kept)) return undefined;
  if (trace.incomplete !== undefined) return { incomplete: trace.incomplete };
  const { binding, decisions } = validate(annotations, kept, "its annotations");
  const { version: _version, steps, ...about } = binding;
  const episode: Episode = { ambiguous: about.pattern === "true-ambiguity", steps: [] };
  for (const [index, step] of steps.entries()) {
    const note = decisions[index];
    if (!note) return { incomplete: "it lacks a decision" };
    episode.steps.push({ outcome: outcomeOf(trace, index + 1, step, note), derived: step.slot !== steps[0]?.slot });
  }
  const unverified = decisions.filter((note) => note.unverified).length;
  return { ...about, ...scoreEpisode(episode), unverified };
}
