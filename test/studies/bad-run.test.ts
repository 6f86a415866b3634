import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runBindingStudy, scoreBindingTraces } from "../../src/studies/binding/study.js";
import { tempFolder } from "../helpers/files.js";

it("scores the other runs when one has broken labels, and names that one", async () => {
  const out = tempFolder();
  await runBindingStudy({ out, workflows: 3, agents: ["oracle"], modes: ["natural"], defences: ["none"] });
  const traces = join(out, "traces");
  const file = join(traces, readdirSync(traces).find((name) => name.endsWith(".jsonl")) ?? "");
  writeFileSync(file, readFileSync(file, "utf8").replace('"mode":"natural"', '"mode":"other"'));
  const notes = (await scoreBindingTraces([traces])).notes.join(" ");
  expect(notes).toMatch(/2 runs of 2 workflows.*Unreadable, and left out: .*: run binding.*"binding.mode"/);
});
