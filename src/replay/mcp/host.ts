/** The MCP host: a child process that speaks the runner's protocol, and starts a new server for each attempt. */

import {
  type Censor,
  type Load,
  type Loaded,
  PROTOCOL_VERSION,
  type Request,
} from "../../core/environment/protocol.js";
import { InputError, messageOf } from "../../support/errors.js";
import { sha256OfFile } from "../../support/hash.js";
import { setLimit } from "../../support/input-limits.js";
import { Channel } from "../javascript/channel.js";
import { censorOf } from "../javascript/faults.js";
import { WorkingCopy } from "../working-folder/working-copy.js";
import type { ServerPlan } from "./plan.js";
import { Server } from "./server.js";
import { OrphanGuard } from "./server-process.js";

const plan = JSON.parse(process.argv[2] ?? "") as ServerPlan;
for (const [name, value] of Object.entries(plan.limits)) setLimit(name, value);
const copy = new WorkingCopy(plan.folder);
const channel = new Channel();
const guard = new OrphanGuard();
let server: Server | undefined;

async function load(): Promise<Loaded> {
  const hashes = plan.sources.map(async (path) => [path, await sha256OfFile(path).catch(() => undefined)]);
  const sources = Object.fromEntries((await Promise.all(hashes)).filter(([, hash]) => hash));
  const fresh = { importDrew: false, importReadClock: false, importUsedEntropy: false, reusable: true };
  const methods = plan.folder ? ["call", "state"] : ["call"];
  const versions = { node: process.versions.node, ...(plan.folder && { "starting folder": copy.startingHash() }) };
  return {
    version: PROTOCOL_VERSION,
    provenance: { versions, sources },
    methods,
    ...fresh,
  };
}

async function perform(request: Request, current: Server): Promise<unknown> {
  switch (request.op) {
    case "open":
      return current.open(request);
    case "step":
      return current.step(request.action);
    case "snapshot":
      return current.snapshot();
    case "set":
      return current.controls({ set: request });
    case "invoke":
      if (request.name === "tool-definitions") return { value: await current.toolDefinitions() };
      return { unknown: `an MCP server offers no ${request.name}` };
    case "end":
      return {};
    default:
      return { unknown: `an MCP server offers no ${request.op}` };
  }
}

function censorFor(error: unknown): Censor {
  return (
    censorOf(error) ?? { ending: error instanceof InputError ? "resource" : "infrastructure", reason: messageOf(error) }
  );
}

async function handle(request: Load | Request): Promise<void> {
  if (request.op === "load") return channel.send({ id: 0, result: await load() });
  if (request.op === "open" && (request.first || server)) {
    await server?.close();
    server = new Server(plan, copy, guard);
  }
  if (!server) return;
  try {
    channel.send({ id: request.id, result: await perform(request, server) });
    if (request.op !== "end") return;
  } catch (error) {
    channel.send({ id: request.id, censor: censorFor(error) });
  }
  await server.close();
  server = undefined;
  channel.send({ idle: "its server stopped" });
}

channel.serve(handle, () => {
  server?.kill();
  process.exit(0);
});
