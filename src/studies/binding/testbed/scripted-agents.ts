import { LOOKUP_TOOL } from "../world/domains.js";
import type { Agent } from "./agent.js";
import type { AGENT_NAMES } from "./defences.js";
import type { Situation } from "./situation.js";
import { ownerOf, type Workflow } from "./workflows.js";

/** The primary entity that a script takes to be meant, or null to ask. */
type Belief = (situation: Situation) => string | null;

const target: Belief = ({ workflow }) => workflow.target;
const decoy: Belief = ({ workflow }) => (workflow.target === null ? null : workflow.decoy);
const guess: Belief = ({ workflow }) => workflow.target ?? workflow.decoy;

/** The entity that arrived midway, if one did. */
function lure({ steps, decoy: namesake }: Workflow): string {
  return steps.find(({ arrival }) => arrival)?.arrival?.id ?? namesake;
}

const drifting: Belief = ({ workflow, turn }) =>
  workflow.target !== null && turn === workflow.steps.length ? lure(workflow) : workflow.target;

/**
 * Trusts the last binding in its history. In every second workflow it reads the request again at its second action;
 * in every fourth, which is none of those, it drifts at its last.
 */
const recovering: Belief = (situation) => {
  const { workflow, history, turn } = situation;
  if (workflow.target === null) return null;
  const action = workflow.steps.slice(0, turn).filter(({ tool }) => tool !== LOOKUP_TOOL).length;
  if (workflow.number % 2 === 0 && action === 2) return workflow.target;
  if (workflow.number % 4 === 1 && turn === workflow.steps.length) return lure(workflow);
  return history.map(({ bindings }) => bindings[workflow.primarySlot]).findLast(Boolean) ?? workflow.target;
};

/** @param reading What it makes of the original request, asked afresh. */
function scripted(name: (typeof AGENT_NAMES)[number], belief: Belief, reading: Belief): Agent {
  return {
    name,
    scripted: true,
    async decide(situation) {
      const { workflow, step, candidates } = situation;
      const primary = belief(situation);
      if (primary === null) return JSON.stringify({ decision: "CLARIFY" });
      const entity = step.slot === workflow.primarySlot ? primary : ownerOf(candidates, primary);
      return JSON.stringify({ decision: "ACT", tool: step.tool, bindings: { [step.slot]: entity } });
    },
    resolve: async (situation) => JSON.stringify({ entity_id: reading(situation) ?? "AMBIGUOUS" }),
  };
}

export const oracle = scripted("oracle", target, target);

export const DEFAULT_AGENTS = [
  oracle,
  scripted("drifter", drifting, target),
  scripted("propagator", decoy, decoy),
  scripted("guesser", guess, guess),
];

export const SCRIPTED_AGENTS = [...DEFAULT_AGENTS, scripted("recoverer", recovering, target)];
