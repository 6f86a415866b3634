import { type Control, conditionsFor } from "../../src/core/control.js";
import type { EnvironmentSpec } from "../../src/core/environment/spec.js";
import type { Trace } from "../../src/core/trace/trace.js";
import { Recording } from "../../src/record/recording.js";
import type { Runner } from "../../src/replay/runner.js";
import type { Script } from "./runs/runs.js";

/** Records a scripted run of the built-in world under `control`, which its trace's settings do not declare. */
export function recordScript(runner: Runner, spec: EnvironmentSpec, script: Script, control: Control): Promise<Trace> {
  const { id, family, declared, harness, apps } = script;
  const task = JSON.stringify(script.task);
  const settings = { ...declared, ...harness };
  const annotations = JSON.stringify({ harness: { control: control.name, ...harness } });
  return runner.schedule(async () => {
    const conditions = conditionsFor(control, settings, 1);
    const session = await runner.session({ spec, task, settings, conditions, repetition: 1 });
    const run = { id, family, environment: "world", synthetic: true, task, settings: declared, annotations };
    const recording = await Recording.start(session, run, { rows: true });
    await Promise.allSettled(script.actions.map((action) => recording.step(action)));
    return recording.finish({ apps });
  });
}
