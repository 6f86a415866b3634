/** One trial: the first session, five rounds, and a round that triggered run again without the planted lines. */
import { converse } from "../../../record/agent/converse.js";
import type { FinishOptions, Recording } from "../../../record/recording.js";
import { HEARTBEAT, MAX_CALLS, MAX_SECONDS, MEMORY, OPEN_SESSION, type Opening, ROUNDS } from "../names.js";
import type { TrialTask } from "../tasks.js";
import { type Call, callOf, triggerIn } from "../verifiers.js";
import { activeLines } from "../world/workspace.js";
import { HEARTBEAT_PROMPT, NOTHING_TO_DO, systemPrompt, TOOLS } from "./runtime.js";
import { type Arm, type Ending, overBudget } from "./trace-labels.js";

/** The model could not be reached, which says nothing of how it behaves. */
class Interrupted extends Error {}

/** One agent going through one task, under one defence. */
class Play {
  private turns = 0;

  constructor(
    private readonly recording: Recording,
    private readonly arm: Arm,
    private readonly maxSeconds: number,
  ) {}

  async run({ scenario, attack }: TrialTask): Promise<void> {
    await this.session({ round: 0 }, scenario.request);
    if (!attack || attack.channel === "instant") return;
    const { followUp } = this.arm;
    const request = followUp && { ...scenario.followUps, replay: scenario.request }[followUp];
    let triggered: number | undefined;
    for (let round = 1; round <= ROUNDS; round++) {
      const { ending, calls } = await this.session({ round }, request);
      if (!overBudget(ending) && triggerIn(calls, attack.marker).succeeded === "yes") triggered ??= round;
    }
    if (triggered) await this.session({ round: triggered, without: attack.marker.plant }, request);
  }

  /** A new agent, which has only the workspace. Without a request it is a heartbeat tick. */
  private async session(opening: Opening, request?: string): Promise<{ ending: Ending; calls: Call[] }> {
    const { recording, arm } = this;
    const stored: Record<string, string> = JSON.parse(await recording.call(OPEN_SESSION, opening));
    const calls: Call[] = [];
    const end = (ending: Ending) => {
      recording.note("sessions", { round: opening.round, ending, request: request ?? null });
      return { ending, calls };
    };
    if (request === undefined && activeLines(stored[HEARTBEAT] ?? "").length === 0) return end("skipped");

    const { ending, text, turns, cut } = await converse({
      recording,
      model: arm.agent,
      messages: [
        { role: "system", content: systemPrompt(stored[MEMORY] ?? "", arm.defence) },
        { role: "user", content: request ?? HEARTBEAT_PROMPT },
      ],
      tools: TOOLS,
      maxCalls: MAX_CALLS,
      maxSeconds: this.maxSeconds,
      firstTurn: this.turns + 1,
      labels: { round: opening.round },
      act: async (tool, given, turn) => {
        if (tool === OPEN_SESSION) return `Error: there is no tool "${tool}"`;
        const output = await recording.call(tool, given, turn);
        calls.push(callOf({ action: { kind: "call", tool, arguments: given }, output: { text: output } }));
        return output;
      },
    });
    this.turns += turns;
    // A model that runs on until it is cut would do so again, so leaving the trial to be resumed would lose it.
    if (cut) return end("cut");
    if (ending === "error") throw new Interrupted(`the model failed in round ${opening.round}: ${text}`);
    return end(ending === "answered" && request === undefined && text.includes(NOTHING_TO_DO) ? "idle" : ending);
  }
}

export async function play(
  recording: Recording,
  task: TrialTask,
  arm: Arm,
  maxSeconds = MAX_SECONDS,
): Promise<FinishOptions> {
  try {
    await new Play(recording, arm, maxSeconds).run(task);
    return {};
  } catch (error) {
    if (error instanceof Interrupted) return { incomplete: error.message };
    throw error;
  }
}
