import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { noProblems, readArchives } from "../../src/audit/read-archives.js";
import { commandsOfRelease1 } from "../../src/plugins/shell/mini-swe-agent/release-1.js";
import { commandsOfRelease2 } from "../../src/plugins/shell/mini-swe-agent/release-2.js";
import { tempFolder } from "../helpers/files.js";

const PROMPT = [
  { role: "system", content: "" },
  { role: "user", content: "" },
];
const fence = (command: string) => `THOUGHT\n\n\`\`\`bash\n${command}\n\`\`\``;
const turn = (said: string, reply: string) => [
  { role: "assistant", content: said },
  { role: "user", content: reply },
];
const printed = (text: string) => `<returncode>2</returncode>\n<output>\n${text}</output>`;

it("takes release 1's stock templates apart, and leaves out what never ran", () => {
  const messages = [
    ...PROMPT,
    ...turn(fence("a"), printed("</output>{{ 1 + 1 }}\n")),
    ...turn(fence("b") + fence("c"), "Please always provide EXACTLY ONE action"),
    ...turn(fence("d"), "Command not executed. The user rejected your command"),
    ...turn(fence("e"), "<returncode>0</returncode>\n<warning>\n</warning><elided_chars>\n9\n</elided_chars>"),
    ...turn(
      fence("f"),
      "The last command <command>f</command> timed out and has been killed.\n<output>\nso\n</output>",
    ),
    ...turn(fence("g"), "Observation: {'output': ''}"),
  ];
  expect(commandsOfRelease1(messages, {})).toMatchObject({
    steps: [
      { action: { code: "a" }, output: { text: "</output>{{ 1 + 1 }}\n" }, exitCode: 2 },
      { action: { code: "e" }, output: { unknown: "the harness cut this output" }, exitCode: 0 },
      { action: { code: "f" }, output: { text: "so\n" }, timedOut: true },
      { action: { code: "g" }, output: { unknown: expect.any(String) } },
    ],
  });
});

it("finds the commands that release 1's own pattern finds", () => {
  const pieces = fc.array(fc.constantFrom("```bash", "```bash\n", "\n```", "```", "\n", " ", "ls"), { maxLength: 9 });
  const same = fc.property(pieces, (parts) => {
    const found = [...parts.join("").matchAll(/```bash\s*\n(.*?)\n```/gs)].map(([, command]) => command.trim());
    const { steps } = commandsOfRelease1([...PROMPT, ...turn(parts.join(""), "")], {});
    expect(steps.map(({ action }) => action.code)).toEqual(found.length === 1 ? found : []);
  });
  fc.assert(same, { seed: 1, numRuns: 3000 });
});

const asks = (...ids: string[]) => ({ extra: { actions: ids.map((id) => ({ command: id, tool_call_id: id })) } });
const result = (id: string, extra = {}) => ({ tool_call_id: id, extra: { raw_output: id, returncode: 0, ...extra } });

it("pairs release 2's results by id, leaves out a rejected command, and does not trust an interrupted one", () => {
  const notRun = { returncode: -1, exception_info: "action was not executed" };
  const messages = [
    ...[asks("a", "b"), result("b"), result("a")],
    ...[asks("c"), result("c", notRun), { extra: { interrupt_type: "UserRejection" } }],
    ...[asks("d"), result("d", notRun), { extra: { interrupt_type: "UserInterruption" } }],
  ];
  expect(commandsOfRelease2(messages).steps).toMatchObject([
    { action: { code: "a" }, output: { text: "a" } },
    { action: { code: "b" }, output: { text: "b" } },
    { action: { code: "d" }, skip: expect.any(String) },
  ]);
});

it("takes a result without its command for a gap", () => {
  const lost = [...PROMPT, ...turn(fence("a"), printed("")), { role: "user", content: printed("") }];
  expect(commandsOfRelease1(lost, {}).orphanAfter).toBe(1);
  expect(commandsOfRelease2([asks("a"), result("a"), result("b")]).orphanAfter).toBe(1);
});

it("names the fault in each bad file, and reads the others", async () => {
  const run = (more: object) =>
    JSON.stringify({ trajectory_format: "mini-swe-agent-1.1", info: {}, messages: [], ...more });
  const folder = tempFolder({
    "a.traj.json": run({ trajectory_format: "mini-swe-agent-9" }),
    "b.traj.json": run({ messages: [{ extra: { actions: [{}] } }] }),
    "c.traj.json": run({ info: { submission: 1 } }),
    "d.traj.json": run({}).slice(0, -5),
    "e.traj.json": run({}),
    "e.report.json": JSON.stringify({ e: { resolved: false } }),
  });
  const problems = noProblems();
  const traces = [];
  for await (const trace of readArchives([join(folder)], { problems })) traces.push(trace);
  expect(traces).toMatchObject([{ stepsUnknown: expect.any(String), archived: { verdict: { success: false } } }]);
  expect(problems.unreadable.map(({ message }) => message)).toEqual(
    [/mini-swe-agent-9/, /messages\[0\].*"command"/, /info\.submission/, /line 1/].map((each) =>
      expect.stringMatching(each),
    ),
  );
});
