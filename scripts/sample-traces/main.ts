/** `npm run traces [FOLDER]`: records the scripted runs of the built-in world again, one file for each family. */

import { join } from "node:path";
import { Environments } from "../../src/audit/environments.js";
import { CONTROLS } from "../../src/core/control.js";
import { TraceFile, traceFileName } from "../../src/core/trace-format/trace-file.js";
import { Runner } from "../../src/replay/runner.js";
import { packagePath } from "../../src/support/package.js";
import { recordScript } from "./record-script.js";
import { scripts } from "./runs/runs.js";

const folder = process.argv[2] ?? packagePath("traces");
const runner = new Runner();
const spec = await new Environments().specFor({ environment: "world", settings: {} });
const traces = await Promise.all(scripts().map((script) => recordScript(runner, spec, script, CONTROLS.C))).finally(
  () => runner.close(),
);
const cutShort = traces.find((trace) => trace.incomplete);
if (cutShort) throw new Error(`${cutShort.id} was cut short: ${cutShort.incomplete}`);

const families = new Set(traces.map((trace) => trace.family));
for (const family of families) {
  const file = new TraceFile(join(folder, traceFileName(family)), "replace");
  for (const trace of traces) if (trace.family === family) file.write(trace);
  file.close();
}
console.log(`Recorded ${traces.length} runs in ${families.size} families.`);
