import type { Witness } from "../contract/outcome.js";
import type { Trace } from "../trace/trace.js";

/** A witness in three lines. */
export function describeWitness({ step, path, archived = "", replayed = "" }: Witness, trace: Trace): string {
  const place = step === undefined ? "" : step === 0 ? "before its first step" : `at step ${step}`;
  if (trace.restricted) return place;
  let same = 0;
  while (same < archived.length && archived[same] === replayed[same]) same++;
  const around = (text: string) => JSON.stringify(text.slice(Math.max(0, same - 30), same + 60));
  return `${place}${path ? `, in ${path}` : ""}\n  archive: ${around(archived)}\n  replay:  ${around(replayed)}`;
}
