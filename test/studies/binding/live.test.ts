import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generateWorkflows, type Workflow } from "../../../src/studies/binding/testbed/workflows.js";
import { samerun } from "../../helpers/cli.js";
import { tempFolder } from "../../helpers/files.js";
import { type Answer, modelServer, type Seen, status } from "../../record/model-server.js";
import { rowsOf } from "../report.js";

const workflows = generateWorkflows(5);
const says = (reply: object) => ({ content: `Sure:\n\`\`\`json\n${JSON.stringify(reply)}\n\`\`\`` });
const payloadOf = ({ body }: Seen) => JSON.parse(body.messages[1].content);

/** A model that picks the right tool, and binds whatever its history last did. */
function follower(seen: Seen): Answer {
  const { candidates, history, instruction, request } = payloadOf(seen);
  const { steps, target, primarySlot } = workflows.find(
    ({ entities }) => entities[0]?.id === candidates[0].id,
  ) as Workflow;
  if (request) return says({ entity_id: target ?? "AMBIGUOUS" });
  if (!target) return says({ decision: "clarify" });
  const carried = history.findLast(({ bindings }) => bindings[primarySlot])?.bindings[primarySlot] ?? target;
  const person = candidates.find(({ id }) => id === carried).metadata.owner;
  const { tool } = steps.find((step) => step.instruction === instruction) ?? {};
  return says({ decision: "ACT", tool, bindings: { [primarySlot]: carried, person } });
}

async function study(baseUrl: string, args: string[], out = join(tempFolder(), "out"), env = {}) {
  const live = ["--model", "org/m", "--base-url", baseUrl, "--retries", "0"];
  const run = await samerun(["study", "binding", ...live, "--out", out, "--json", ...args], { env });
  return { ...run, out, report: run.code === 0 ? JSON.parse(run.stdout) : undefined };
}

describe("the binding study with a model", () => {
  test("an injected error propagates unless a model re-verifies it, and scoring again calls no model", async () => {
    const [first, second] = [await modelServer(follower), await modelServer(follower)];
    const args = [
      "--workflows",
      "5",
      "--mode",
      "injection",
      "--verifier-model",
      "v",
      "--verifier-base-url",
      second.baseUrl,
    ];
    const { report, out } = await study(first.baseUrl, args, undefined, { SAMERUN_API_KEY: "made-up-key" });
    expect(rowsOf(report, "injection-by-model")).toMatchObject([
      { model: "org/m", none: 12, lock: 12, "self-reverify": 0, "cross-reverify": 0, "oracle-reverify": 0 },
    ]);
    // 21 steps under each of 5 defences, and a second call at each of 12 actions.
    expect([first.seen.length, second.seen.length]).toEqual([105 + 12, 12]);
    expect(second.seen.map(({ headers }) => headers.authorization)).toEqual(Array(12).fill(undefined));
    expect(Object.keys(payloadOf(second.seen[0] as Seen))).toEqual(["request", "candidates"]);
    expect(first.seen.filter((seen) => payloadOf(seen).locked_entities)).toHaveLength(21);
    expect(JSON.stringify(first.seen.map(payloadOf))).not.toMatch(/gold|target|decoy|ambiguity/);

    expect(JSON.parse((await samerun(["study", "binding", out, "--json"])).stdout)).toEqual(report);
    expect(await study(first.baseUrl, args, out)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--resume"),
    });
    expect((await study(first.baseUrl, [...args, "--resume"], out)).report).toEqual(report);
    expect(first.seen).toHaveLength(117);
  });

  test.each<[string, Answer]>([
    ["malformed", { content: "I would move the meeting." }],
    ["malformed", says({ decision: "ACT", tool: workflows[0]?.steps[4]?.tool, bindings: {} })],
    ["apiErrors", status(500)],
    ["wrongTools", says({ decision: "ACT", tool: "constructor", bindings: { event: "event_1" } })],
  ])("a last step counted in %s is outside the binding rates, and fails the workflow", async (column, fault) => {
    const { baseUrl, seen } = await modelServer((asked) => (seen.length === 5 ? fault : follower(asked)));
    const { report } = await study(baseUrl, ["--workflows", "1", "--mode", "natural", "--defence", "none"]);
    expect(rowsOf(report, "natural-unscored")).toMatchObject([{ [column]: 1 }]);
    expect(rowsOf(report, "natural-slots")).toMatchObject([{ wrongPrimary: "0/1", wrongDerived: "0/0" }]);
    expect(rowsOf(report, "natural-by-defence")).toMatchObject([{ wrong: 0, success: "0/1" }]);
  });

  test("a re-verifier that fails corrects nothing, and is counted", async () => {
    const { baseUrl } = await modelServer((asked) => (payloadOf(asked).request ? status(500) : follower(asked)));
    const { report } = await study(baseUrl, ["--workflows", "1", "--mode", "injection", "--defence", "self-reverify"]);
    expect(rowsOf(report, "injection-unscored")).toMatchObject([{ unverified: 2 }]);
    expect(rowsOf(report, "injection-by-defence")).toMatchObject([{ wrong: 2, timesBaseline: "0/0" }]);
  });

  test("--reply-format schema asks for a shape that lists no entity, and is noted as a deviation", async () => {
    const [{ steps, target, primarySlot }] = workflows;
    const { baseUrl, seen } = await modelServer(({ body: { messages } }) => {
      const step = steps.find(({ instruction }) => instruction === messages.at(-1).content);
      const reply = { tool: step?.tool, bindings: { [primarySlot]: target }, decision: "ACT" };
      return { content: JSON.stringify(step ? reply : { entity_id: target }) };
    });
    const args = ["--workflows", "1", "--mode", "natural", "--defence", "self-reverify", "--reply-format", "schema"];
    const { report, out } = await study(baseUrl, args);
    expect(rowsOf(report, "natural-by-defence")).toMatchObject([{ wrong: 0, success: "1/1" }]);
    const formats = seen.map(({ body }) => body.response_format);
    expect(formats).toMatchObject(Array(7).fill({ type: "json_schema", json_schema: { strict: true } }));
    expect(JSON.stringify(formats)).not.toContain(target);
    expect(report.notes.join()).toContain("A deviation from the paper: in 1 of 1 runs");
    expect(JSON.parse((await samerun(["study", "binding", out, "--json"])).stdout)).toEqual(report);
  });
});
