/** The piscina worker. It imports the environment and serves the operations of an attempt. */
import type { ChildProcess } from "node:child_process";
import type {
  Adapter,
  Censor,
  Conditions,
  Loaded,
  Provenance,
  Read,
  Request,
  SnapshotResult,
} from "../../core/environment/protocol.js";
import type { Draw } from "../../core/environment/tape.js";
import { fs } from "./builtins.js";
import { Controls } from "./controls/controls.js";
import { readMemoryDatabases } from "./controls/memory-databases.js";
import { watchWeakMaps } from "./encode-state.js";
import { censorOf, describeWithPlace } from "./faults.js";
import { Instance } from "./instance.js";
import { type Imported, importEnvironment, methodsOf } from "./load.js";
import type { Compiled } from "./typescript/compile.js";
import { fromJson } from "./values.js";

/** What a thread cannot do or undo by itself, and therefore asks of the host's main thread. */
export type Notice = { chdir: string; done: Int32Array } | { childStarted: number } | { childEnded: number };

const { parentPort } = process.getBuiltinModule("node:worker_threads");

function tell(notice: Notice): void {
  parentPort?.postMessage(notice);
}

/** Lets the environment change its working folder, and reports its child processes so that none outlasts it. */
function shareProcess(): void {
  process.chdir = (folder) => {
    // Throws as chdir would, if it is not a folder.
    fs.opendirSync(folder).closeSync();
    const done = new Int32Array(new SharedArrayBuffer(4));
    tell({ chdir: folder, done });
    Atomics.wait(done, 0, 0);
  };
  process.getBuiltinModule("node:diagnostics_channel").subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      const { pid } = child;
      if (pid === undefined) return;
      tell({ childStarted: pid });
      child.once("exit", () => tell({ childEnded: pid }));
    });
  });
}

export type Task =
  | Request
  | { op: "import"; file: string; adapter?: Adapter; conditions: Conditions; compiled?: Compiled; describe?: boolean };
export type Outcome = { result: unknown } | { censor: Censor };
export type ImportResult = Pick<Loaded, "methods"> & Provenance & { used: Read["source"][] };

let file = "";
let imported: Imported | undefined;
let importDraws: Draw[] | undefined;
let linesOf: ((paths: string[]) => Promise<object>) | undefined;
let instance: Instance | undefined;
const sentTables = new Map<string, string>();

async function close(): Promise<void> {
  const closing = instance;
  instance = undefined;
  await closing?.close();
}

function withoutUnchanged(snapshot: SnapshotResult): SnapshotResult {
  if (!snapshot.tables) return snapshot;
  const earlier = new Map(sentTables);
  sentTables.clear();
  const entries = Object.entries(snapshot.tables).map(([name, table]) => {
    if (table?.json === undefined) return [name, table];
    const content = `${table.form}${table.json}`;
    sentTables.set(name, content);
    return [name, earlier.get(name) === content ? null : table];
  });
  return { ...snapshot, tables: Object.fromEntries(entries) };
}

async function perform(task: Task): Promise<unknown> {
  if (task.op === "import") {
    file = task.file;
    shareProcess();
    watchWeakMaps();
    if (process.env.SAMERUN_WATCH_LINES) linesOf = await (await import("./lines.js")).watchLines(task.compiled);
    if (process.env.SAMERUN_HTTP) (await import("./network.js")).divertConnections(process.env.SAMERUN_HTTP);
    const controls = new Controls(task.conditions, "import");
    controls.activate();
    imported = await importEnvironment(file, task.compiled, task.adapter);
    const { Environment, sources } = imported;
    const { reads = [], draws } = controls.takeUsage();
    importDraws = draws;
    if (!task.describe) return undefined;
    return {
      methods: methodsOf(Environment),
      sources: sources.takeHashes(),
      versions: sources.versions(),
      used: reads.map((read) => read.source),
    } satisfies ImportResult;
  }
  if (task.op === "end") {
    const controls = instance?.controls;
    await close();
    return { sources: imported?.sources.takeHashes(), generatorsUntouched: controls?.isGeneratorUntouched };
  }
  if (imported && task.op === "open") {
    await close();
    sentTables.clear();
    const controls = new Controls(task.conditions);
    controls.activate();
    instance = await Instance.open(imported.Environment, task.task, task.settings, controls, file);
    return { ...controls.takeUsage(), importDraws };
  }
  if (!imported || !instance) throw new Error(`${task.op} came before open`);
  switch (task.op) {
    case "step":
      return instance.step(task.action);
    case "snapshot":
      return withoutUnchanged(await instance.snapshot());
    case "verdict":
      return instance.verdict();
    case "decode":
      return instance.decode();
    case "set":
      instance.controls.set(task);
      return instance.controls.takeUsage();
    case "invoke":
      return instance.invoke(task.name, task.arguments);
    case "inspect": {
      // The gate asks this after every step, and has no need of the other inspections.
      if (task.name === "databases") return { value: JSON.stringify(readMemoryDatabases()) };
      if (task.name === "lines" && linesOf) return { value: JSON.stringify(await linesOf(imported.sources.paths())) };
      const { inspect } = await import("./inspect.js");
      const { Environment, sources } = imported;
      const { environment, controls } = instance;
      const inspected = { Environment, environment, controls, modules: sources.paths() };
      return inspect(task.name, fromJson(task.arguments), inspected);
    }
    default:
      throw new Error(`no operation is named ${task.op}`);
  }
}

export default async function serve(task: Task): Promise<Outcome> {
  try {
    return { result: await perform(task) };
  } catch (error) {
    return {
      censor: censorOf(error) ?? {
        ending: "infrastructure",
        reason: `the JavaScript host failed: ${describeWithPlace(error)}`,
      },
    };
  }
}
