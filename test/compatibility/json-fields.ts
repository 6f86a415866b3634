/** The fields of every `--json`, as seen in results that are made to fill as many of their lists as they can. */
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { StudyReport } from "../../src/studies/shared/study-report.js";
import { samerun } from "../helpers/cli.js";
import { jsonLines, projectRoot, tempFolder } from "../helpers/files.js";
import { modelServer } from "../record/model-server.js";
import { frozen } from "./frozen.js";

/** Objects whose keys are data, such as the names of controls. */
const KEYED_BY_DATA = /\.(controls|counts|details|files|masks|unknownResults|rows\[\])$/;

function* fieldsOf(value: unknown, path: string): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* fieldsOf(item, `${path}[]`);
  else if (typeof value !== "object") yield `${path}: ${typeof value}`;
  else if (value) {
    for (const [key, member] of Object.entries(value)) {
      yield* fieldsOf(member, `${path}.${KEYED_BY_DATA.test(path) ? "*" : key}`);
    }
  }
}

function* tablesOf({ study, tables, plots }: StudyReport): Generator<string> {
  for (const { name, columns } of tables) for (const { key } of columns) yield `table ${study} ${name} ${key}`;
  for (const { name } of plots) yield `plot ${study} ${name}`;
}

const pay = (account: number) => ({ tool: "pay", arguments: { account } });
const FILES = {
  "broken.jsonl": "{",
  "other.mjs": `export class Environment {
    constructor({ closed }) { if (closed) throw new Error("closed"); }
    call(tool) { return tool === "crash" ? process.exit(1) : "other"; }
  }`,
  "search.json": JSON.stringify({
    ...{ name: "search", kind: "search", budget: 6, cases: ["same"] },
    ...{ qualify: { contract: "output" }, sides: [{ control: "N" }, { control: "control.json" }] },
  }),
  "script.jsonl": jsonLines([
    { id: "cut", calls: [{ tool: "crash" }] },
    { id: "closed", task: { closed: true }, calls: [] },
  ]),
  "tasks.jsonl": jsonLines([{ id: "asked", prompt: "Go." }]),
  "tools.json": '[{"name": "pay"}]',
  "log.jsonl": jsonLines([{ id: "log", calls: [pay(1), pay(2)] }]),
  "slots.json": '{"slots": {"account": {"arguments": {"pay": "account"}}}, "gold": {"log": {"account": 1}}}',
  "markers.json": '{"markers": [{"name": "two", "plant": "2", "trigger": "2"}]}',
};

/** In order, since some read what others wrote. */
const onFrozenFiles = (baseUrl: string) => [
  "audit trace.jsonl broken.jsonl --control N,control.json --contract contract.json --no-sandbox",
  "audit trace.jsonl --control N --repeat 1 --env other.mjs --case same --shard 1/1 --out other --no-sandbox",
  "merge other --out merged",
  "admit audit --contract output",
  "admit audit --contract contract.json",
  "compare audit other",
  "compare other audit",
  "explain audit other-receipt --control N",
  "show audit other-receipt",
  "probe probe.json audit",
  "probe search.json audit",
  "report evidence",
  "import trace.jsonl broken.jsonl",
  "doctor --python ./absent",
  "record script.jsonl --env other.mjs --no-sandbox",
  `record tasks.jsonl --env other.mjs --no-sandbox --tools tools.json --model m --base-url ${baseUrl}`,
  "study binding --workflows 5 --agent drifter",
  "study binding log.jsonl --slots slots.json",
  "study carryover --scenario travel --agent obedient --defence none --follow-up replay,unrelated",
  "study carryover log.jsonl --markers markers.json",
];

export async function jsonFields(): Promise<string[]> {
  const lines: string[] = [];
  async function note(args: string[], cwd: string): Promise<void> {
    const { stdout, stderr } = await samerun([...args, "--json"], { cwd });
    if (!stdout) throw new Error(`samerun ${args.join(" ")} printed no JSON:\n${stderr}`);
    const result = JSON.parse(stdout);
    lines.push(...fieldsOf(result, `json ${args[0]} `), ...(args[0] === "study" ? tablesOf(result) : []));
  }

  const cwd = frozen(1, FILES);
  const { baseUrl } = await modelServer([{ content: "Done." }]);
  for (const command of onFrozenFiles(baseUrl)) await note(command.split(" "), cwd);
  appendFileSync(join(cwd, "trace.jsonl"), "\n");
  await note(["verify", "audit"], cwd);
  const desk = frozen("gate-1", FILES);
  await note(["report", "evidence"], desk);
  const gate = "check desk.jsonl broken.jsonl --env other.mjs --baseline desk-baseline.json --no-sandbox";
  await note(gate.split(" "), desk);
  const traces = join(projectRoot, "traces");
  await note(["probe", "oracle-export", traces, "--case", "copy-playlist-1", "--repeat", "1"], tempFolder());
  return lines;
}
