import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { type Conditions, decodeLine, encodeLine, PROTOCOL_VERSION } from "../../src/core/environment/protocol.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

export const N: Conditions = {
  seed: 123,
  reseedEachStep: false,
  clock: null,
  timezone: null,
  hashSeed: 1,
  entropySeed: null,
};
export const C: Conditions = { ...N, reseedEachStep: true };
export const H: Conditions = { ...N, clock: Date.UTC(2025, 0, 1) * 1000, entropySeed: 123 };
export const U: Conditions = { ...N, seed: null };

export const call = (tool: string, args = "{}") => ({ op: "step", action: { kind: "call", tool, arguments: args } });

/** The built host on the environment that is the first of `files`, spoken to without the runner. */
export async function startHost(files: Record<string, string>, conditions = N, flags: string[] = []) {
  const folder = tempFolder(files);
  const file = join(folder, Object.keys(files)[0]);
  const scratch = tempFolder();
  const child: ChildProcess = spawn(process.execPath, [join(projectRoot, "dist/replay/javascript/host.js"), ...flags], {
    cwd: scratch,
    env: { TMPDIR: tempFolder() },
    stdio: ["ignore", "ignore", "inherit", "pipe", "pipe"],
  });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface({ input: child.stdio[4] })[Symbol.asyncIterator]();
  let id = 0;
  const send = (message: object) => child.stdio[3].write(`\n${encodeLine({ id: id++, ...message })}`);
  const receive = async () => decodeLine((await lines.next()).value);
  const open = (chosen = conditions) => send({ op: "open", first: true, task: "{}", settings: {}, conditions: chosen });

  /** The replies to `requests`, with those to `open` and `end` and any censor beside them. */
  async function attempt(requests: object[], chosen = conditions) {
    open(chosen);
    for (const request of [...requests, { op: "end" }]) send(request);
    const replies = [];
    for (let reply = await receive(); !("idle" in reply); reply = await receive()) replies.push(reply);
    const results = replies.slice(1, requests.length + 1).map((reply) => reply.result);
    const outputs = results.map((result) => result?.output);
    return { opened: replies[0].result, results, outputs, ended: replies.at(-1).result, censor: replies.at(-1).censor };
  }

  send({ op: "load", version: PROTOCOL_VERSION, file, conditions, importPaths: [], packages: [], once: false });
  const { result: loaded, censor } = await receive();
  return { folder, file, scratch, child, exited, loaded, censor, send, receive, open, attempt };
}

/** An environment whose tools are the members of the object literal `tools`. */
export function withTools(tools: string, before = "", members = ""): string {
  return `${before}\nconst tools = {${tools}};\nexport class Environment { call(tool, args) { return tools[tool](args); } ${members} }`;
}
