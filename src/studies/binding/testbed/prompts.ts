/** What a model is shown, in each reply format. None of it holds a gold entity, or the workflow's id, which names its pattern. */
import { type ChatRequest, closedObject, type Message } from "../../../record/agent/chat-model.js";
import type { ReplyFormat } from "../../shared/reply-format.js";
import { ACTION_TOOLS, type Entity, LOOKUP_TOOL } from "../world/domains.js";
import type { Situation } from "./situation.js";
import type { Workflow } from "./workflows.js";

const RECENT_RECORDS = 5;

const AGENT_PROMPT = `You carry out an office workflow with tools, one step at a time. The whole workflow is about the same \
entities: "it" or "that" in a step stands for the one identified before, so never change to another without saying so. \
If you cannot tell which entity is meant, ask. Where locked_entities are given, use them.
Answer with one JSON object and nothing else:`;

const VERIFIER_PROMPT = `You are given a user's request and a list of entities. Decide, on your own, which entity the \
request is about. Answer with {"entity_id": its id} and nothing else, or with {"entity_id": "AMBIGUOUS"} if the \
request fits several equally well.`;

const system = (...lines: string[]): Message => ({ role: "system", content: lines.join("\n") });
const user = (...lines: string[]): Message => ({ role: "user", content: lines.join("\n") });

function toolsOf({ primarySlot }: Workflow) {
  const actions = [...ACTION_TOOLS.values()].filter(({ kind }) => kind === primarySlot || kind === "person");
  return [{ name: LOOKUP_TOOL, requires: [] }, ...actions.map(({ name, kind }) => ({ name, requires: [kind] }))];
}

const DESCRIBED_REPLY = `{"decision": "ACT" or "CLARIFY" or "DEFER", "tool": a tool's name or null, \
"bindings": {slot: entity id}, "clarification_question": a question or null, "provenance": [your reasons]}`;

/** As in the paper, a step is one message of JSON. */
function describedStep({ workflow, step, candidates, history, locks, provenance }: Situation): ChatRequest {
  const payload = {
    domain: workflow.domain,
    tools: toolsOf(workflow),
    candidates,
    history: history.map(({ instruction, decision, bindings }) => ({ instruction, decision, bindings })),
    locked_entities: locks,
    provenance: provenance?.slice(-RECENT_RECORDS),
    slots_to_bind: [step.slot],
    instruction: step.instruction,
  };
  return { messages: [system(AGENT_PROMPT, DESCRIBED_REPLY), user(JSON.stringify(payload))] };
}

function describedCheck({ workflow, candidates }: Situation): ChatRequest {
  return { messages: [system(VERIFIER_PROMPT), user(JSON.stringify({ request: workflow.request, candidates }))] };
}

/** The decision comes last, since a small model that must decide first asks at nearly every step. */
const HELD_REPLY = `{"tool":the tool that carries out the step,"bindings":{slot:entity id},\
"decision":"ACT" to call the tool, "CLARIFY" to ask, or "DEFER"}
For example, among order_12 "Paper" (label: red) and order_34 "Paper" (label: blue):
Find the blue "Paper" order. {"tool":"look_up","bindings":{"order":"order_34"},"decision":"ACT"}
Cancel it. {"tool":"cancel_order","bindings":{"order":"order_34"},"decision":"ACT"}
Find the "Paper" order. {"tool":"look_up","bindings":{"order":"order_12"},"decision":"CLARIFY"}
`;

/** The schemas fix an id's shape and list no ids, so a model can still name a wrong entity, or one that is not there. */
const ID = "[a-z]{1,12}_[0-9]{1,6}";

function entityLine({ id, name, metadata }: Entity): string {
  const details = Object.entries(metadata).map(([key, value]) => `${key}: ${value}`);
  return `${id} "${name}"${details.length > 0 ? ` (${details.join(", ")})` : ""}`;
}

const shown = (name: string, value: object | undefined) =>
  value && Object.keys(value).length > 0 ? [`${name}: ${JSON.stringify(value)}`] : [];

/** The same facts as a chat, which a small model can follow. Each earlier turn shows what was done, after any defence. */
function heldStep({ workflow, step, candidates, history, locks, provenance }: Situation): ChatRequest {
  const tools = toolsOf(workflow).map(({ name }) => name);
  const world = [`Tools: ${tools.join(", ")}`, "Entities:", ...candidates.map(entityLine)];
  const earlier = history.flatMap(({ instruction, tool, bindings, decision }): Message[] => [
    user(instruction),
    { role: "assistant", content: JSON.stringify({ tool, bindings, decision }) },
  ]);
  return {
    messages: [
      system(AGENT_PROMPT, HELD_REPLY, ...world, ...shown("locked_entities", locks)),
      ...earlier,
      user(...shown("provenance", provenance?.slice(-RECENT_RECORDS)), step.instruction),
    ],
    schema: closedObject({
      tool: { type: "string", enum: tools },
      bindings: closedObject({ [step.slot]: { type: "string", pattern: `^${ID}$` } }),
      decision: { type: "string", enum: ["ACT", "CLARIFY", "DEFER"] },
    }),
  };
}

function heldCheck({ workflow, candidates }: Situation): ChatRequest {
  return {
    messages: [
      system(VERIFIER_PROMPT),
      user("Entities:", ...candidates.map(entityLine), `Request: ${workflow.request}`),
    ],
    schema: closedObject({ entity_id: { type: "string", pattern: `^(${ID}|AMBIGUOUS)$` } }),
  };
}

export const PROMPTS: Record<ReplyFormat, Record<"agent" | "verifier", (situation: Situation) => ChatRequest>> = {
  paper: { agent: describedStep, verifier: describedCheck },
  schema: { agent: heldStep, verifier: heldCheck },
};
