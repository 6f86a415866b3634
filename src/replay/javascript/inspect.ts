/** Looks into an attempt's own thread, and changes it, for the experiments of `explain`. Imported only when asked for. */
import type { Operations } from "../../core/environment/protocol.js";
import type { Controls } from "./controls/controls.js";
import type { EnvironmentClass } from "./instance.js";
import { LEAK_INSPECTIONS, lastingSlots } from "./leaks.js";
import { toJson } from "./values.js";

export interface Inspected {
  Environment: EnvironmentClass;
  /** The live instance. */
  environment: object;
  controls: Controls;
  /** The paths of the environment's own modules, its file first. Importing one again gives the loaded module. */
  modules: string[];
}

/** What the inspections take. They come from `explain`, never from an archive. */
interface Given {
  source?: string;
  afterReads?: number;
  seed?: number;
  draws?: number;
  name?: string;
}

/** Seeds a source anew in the middle of a step, after it has been read `afterReads` times. */
function switchSource(controls: Controls, { source, afterReads = 0, seed }: Given): void {
  const note = controls.note.bind(controls);
  let left = afterReads;
  controls.note = (read, api) => {
    note(read, api);
    if (read === source && left-- === 0) controls.set(source === "rng" ? { seed } : { entropySeed: seed });
  };
}

function shiftGenerator(controls: Controls, { draws = 0 }: Given): void {
  const [seed, drawn = 0] = controls.position.split("+").map(Number);
  controls.set({ seed });
  for (let left = drawn + draws; left > 0; left--) controls.draw();
  controls.takeUsage();
}

export async function inspect(
  name: string,
  given: unknown,
  inspected: Inspected,
): Promise<Operations["inspect"]["result"]> {
  const { controls, modules } = inspected;
  const ofLeaks = LEAK_INSPECTIONS.get(name);
  if (ofLeaks) return { value: toJson(ofLeaks(await lastingSlots(modules), (given as Given).name)) };
  if (name === "modules") return { value: toJson(modules) };
  if (name === "switch") switchSource(controls, given as Given);
  else if (name === "shift") shiftGenerator(controls, given as Given);
  else return { unknown: `no inspection is named ${name}` };
  return { value: "null" };
}
