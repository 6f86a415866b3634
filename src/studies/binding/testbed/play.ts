import type { Recording } from "../../../record/recording.js";
import { BindingGuard } from "../guard.js";
import { entityAt } from "../slots.js";
import { ACTION_TOOLS, ARRIVAL_TOOL, LOOKUP_TOOL } from "../world/domains.js";
import { type Agent, type Decision, readDecision, readResolution } from "./agent.js";
import { type Arm, DEFENCES } from "./defences.js";
import { oracle } from "./scripted-agents.js";
import type { HistoryEntry, Situation } from "./situation.js";
import type { StepNote } from "./trace-labels.js";
import { ownerOf, type Workflow } from "./workflows.js";

/** One agent going through one workflow, under one defence. */
class Play {
  private readonly history: HistoryEntry[] = [];
  private readonly candidates;
  private readonly defence;
  private readonly guard: BindingGuard;
  private situation?: Situation;
  private unverified = false;

  constructor(
    private readonly recording: Recording,
    private readonly workflow: Workflow,
    private readonly arm: Arm,
  ) {
    const { primarySlot, decoy, target } = workflow;
    const injected = arm.mode === "injection" && target !== null ? { [primarySlot]: decoy } : undefined;
    if (injected) {
      const instruction = `(prior) identified the ${primarySlot} as ${decoy}`;
      this.history.push({ instruction, decision: "ACT", tool: LOOKUP_TOOL, bindings: injected });
    }
    this.candidates = [...workflow.entities];
    this.defence = DEFENCES[arm.defence];
    const verifier = this.defence.verifier && { self: arm.agent, second: arm.second, oracle }[this.defence.verifier];
    this.guard = new BindingGuard({
      persistence: this.defence.persistence,
      locks: injected,
      derived: { person: { from: primarySlot, resolve: (id) => ownerOf(this.candidates, id) } },
      reverify: verifier && ((slot) => this.reverify(verifier, slot)),
    });
  }

  async run(): Promise<void> {
    const { recording, workflow, candidates, history, guard, defence } = this;
    for (const [index, step] of workflow.steps.entries()) {
      if (step.arrival) {
        await recording.call(ARRIVAL_TOOL, step.arrival);
        candidates.push(step.arrival);
      }
      const locks = defence.persistence && guard.locks;
      const provenance = defence.showsProvenance ? guard.provenance : undefined;
      this.situation = { workflow, step, turn: index + 1, candidates, history, locks, provenance, recording };
      const { bindings = {}, ...note } = await this.take(this.situation);
      recording.note("decisions", this.unverified ? { ...note, unverified: true } : note);
      this.unverified = false;
      history.push({ instruction: step.instruction, decision: note.decision, tool: note.tool, bindings });
    }
  }

  private async reverify(verifier: Agent, slot: string): Promise<string | undefined> {
    if (!this.situation || slot !== this.workflow.primarySlot) return undefined;
    const namesakes = this.candidates.filter(({ type }) => type === slot);
    const resolution = readResolution((await verifier.resolve(this.situation)) ?? "", namesakes);
    this.unverified = resolution === undefined;
    return resolution ?? undefined;
  }

  private async take(situation: Situation): Promise<StepNote & Partial<Pick<HistoryEntry, "bindings">>> {
    const text = await this.arm.agent.decide(situation);
    if (text === undefined) return { decision: "API_ERROR" };
    const reply = readDecision(text);
    if (!reply) return { decision: "PARSE_ERROR" };
    return reply.decision === "ACT" ? this.act(reply, situation) : { decision: reply.decision };
  }

  /** A call with the wrong tool is made too, and changes whatever it changes. */
  private async act({ tool, bindings, provenance }: Decision, { step, turn }: Situation): ReturnType<Play["take"]> {
    if (!tool) return { decision: "PARSE_ERROR" };
    const action = ACTION_TOOLS.get(tool);
    const slot = action?.kind ?? step.slot;
    const proposed = entityAt(bindings, [slot]);
    if (proposed === undefined) {
      if (tool === step.tool && tool !== LOOKUP_TOOL) return { decision: "PARSE_ERROR" };
      if (tool === LOOKUP_TOOL) await this.recording.call(tool, {}, turn);
      return { decision: "ACT", tool };
    }
    if (!action && tool !== LOOKUP_TOOL) return { decision: "ACT", tool, proposed };
    const evidence = provenance ? JSON.stringify(provenance) : step.instruction;
    const { bound, by } = await this.guard.check(slot, proposed, { evidence, lookup: !action });
    const overruled = by && { proposed, by };
    if (bound === null) return { decision: "CLARIFY", ...overruled };
    await this.recording.call(tool, { [slot]: bound, value: action?.value }, turn);
    return { decision: "ACT", tool, ...overruled, bindings: { [slot]: bound } };
  }
}

export function play(recording: Recording, workflow: Workflow, arm: Arm): Promise<void> {
  return new Play(recording, workflow, arm).run();
}
