import { expect, it } from "vitest";
import { Course } from "../../src/analyses/branch/course.js";

const step = (tool: string) => ({ action: { kind: "call", tool, arguments: "{}" }, output: { text: "" } });
const steps = ["a", "b", "own", "c"].map(step);
const conversation = [
  { role: "user", text: "Help." },
  { role: "assistant", text: "Looking.", calls: [{ step: 1 }, { step: 2 }] },
  { role: "assistant", text: "Restart it." },
  { role: "user", calls: [{ step: 3 }] },
  { role: "user", text: "Done." },
  { role: "assistant", calls: [{ step: 4 }] },
  { role: "assistant", text: "Mended." },
  { role: "user", text: "Bye." },
];

const at = (count: number) => new Course({ steps, conversation }, steps.slice(0, count));
const texts = (course: Course) => course.whole.flatMap(({ text }) => text ?? []);

it("holds only what was said up to the restored step, and all of it at the end", () => {
  expect(texts(at(0))).toEqual(["Help."]);
  expect(texts(at(2))).toEqual(["Help.", "Looking."]);
  expect(at(4).whole).toEqual(conversation);
});

it("keeps a message whose first call is skipped", () => {
  const course = at(0);
  course.pass(undefined);
  course.pass(steps[1]);
  expect(course.whole.at(-1)).toEqual({ role: "assistant", text: "Looking.", calls: [{ step: 1 }] });
});

it("puts an answer in place of the archive's, after any call that is added", () => {
  const [whole, early] = [at(4), at(1)];
  for (const course of [whole, early]) course.answer("Mine.");
  whole.add(step("d"));
  expect(whole.whole.slice(-3)).toEqual([
    { role: "assistant", calls: [{ step: 5 }] },
    { role: "assistant", text: "Mine." },
    conversation.at(-1),
  ]);
  expect([texts(early), early.upcoming]).toEqual([["Help.", "Looking.", "Mine."], undefined]);
});

it("ends a turn at the user's own call, and never drops a step unasked", () => {
  const course = at(1);
  expect(() => course.endTurn(undefined)).toThrow("Step 2 comes first");
  course.endTurn("Try again.");
  expect([course.hear(), course.upcoming]).toEqual([undefined, { role: "user", number: 3 }]);
  course.pass(steps[2]);
  expect(course.hear()).toBe("Done.");
  expect(texts(course)).toEqual(["Help.", "Looking.", "Try again.", "Done."]);
});
