import { setTimeout as sleep } from "node:timers/promises";
import { type Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { isErrorReply, STRUCTURED_SETTING, textOfReply } from "../../core/archive/mcp-session.js";
import type {
  Conditions,
  Opened,
  Operations,
  SnapshotResult,
  StepResult,
  Usage,
} from "../../core/environment/protocol.js";
import { isJsonObject, type JsonText } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { Action } from "../../core/trace/trace.js";
import { Fault, setupFault } from "../javascript/faults.js";
import { folderState } from "../working-folder/folder-state.js";
import type { WorkingCopy } from "../working-folder/working-copy.js";
import { Listener, PORT } from "./address.js";
import { connect, describeFailure, NO_TIMEOUT, TOKEN_VARIABLE } from "./connect.js";
import { ControlLink } from "./control-link.js";
import { httpTransport } from "./http-transport.js";
import type { ServerPlan } from "./plan.js";
import { type OrphanGuard, ServerProcess } from "./server-process.js";
import { Wire } from "./wire.js";

const SHARED = "the MCP server was not started by samerun: attempts shared its state, and no control reached it";
const UNCONTROLLED = "controls could not be preloaded into the MCP server: its seed, clock and entropy were its own";
const NO_RESULT = "the MCP server's reply is neither a result nor an error";

/** Python writes NaN, which JSON.parse refuses. */
function plainArguments(given: JsonText): Record<string, unknown> {
  try {
    return JSON.parse(given);
  } catch {
    return {};
  }
}

/** One attempt's server, on a fresh copy of the starting folder. */
export class Server {
  private readonly wire = new Wire();
  private readonly closing = new AbortController();
  private client: Client | undefined;
  private listener: Listener | undefined;
  private readonly link = new ControlLink();
  private process: ServerProcess | undefined;
  private withStructured = false;
  private rng: string | undefined;

  constructor(
    private readonly plan: ServerPlan,
    private readonly copy: WorkingCopy,
    private readonly guard: OrphanGuard,
  ) {}

  async open({ conditions, settings }: Operations["open"]["request"]): Promise<Opened> {
    const { plan, copy } = this;
    this.withStructured = String(settings[STRUCTURED_SETTING]) === "true";
    copy.restore();
    const isStarted = plan.words.length > 0;
    if (isStarted) await this.start(conditions);
    const url = this.listener?.address ?? plan.url;
    const stdio = url === undefined ? this.process : undefined;
    const newTransport = () => stdio?.transport() ?? httpTransport(url ?? "", this.wire, process.env[TOKEN_VARIABLE]);
    this.client = await this.watched(connect(newTransport));
    this.wire.ready = true;
    const deviations = [...copy.deviations, ...(this.link.settle() ? [] : [isStarted ? UNCONTROLLED : SHARED])];
    // A server's import cannot be told from the rest of its start, so all of that is phase "0".
    return { ...(await this.controls()), ...(conditions.tape && { importDraws: [] }), deviations };
  }

  async step(action: Action): Promise<StepResult> {
    if (action.kind !== "call" || !this.client) throw setupFault("the MCP server", "it takes tool calls, not code");
    await this.controls({ beforeStep: true });
    const given = this.copy.toEnvironment(action.arguments);
    this.wire.call = { arguments: given };
    // The wire sends the arguments as they are written. From these, the SDK copies what a server wants in headers.
    const params = { name: action.tool, arguments: plainArguments(given) };
    // An error reply is an observation like any other.
    const failure = await this.watched(this.client.callTool(params, NO_TIMEOUT).then(() => undefined, describeFailure));
    const reply = tryParseJson(this.wire.call.reply ?? "");
    const text = isJsonObject(reply) ? textOfReply(reply, this.withStructured) : undefined;
    if (text === undefined || !isJsonObject(reply)) {
      const reason = reply === undefined && failure ? `the MCP server did not answer: ${failure}` : NO_RESULT;
      throw new Fault({ ending: "infrastructure", reason });
    }
    const isError = isErrorReply(reply);
    return {
      output: this.copy.fromEnvironment(text),
      isError,
      ...(isError && { failed: true }),
      ...(await this.controls()),
    };
  }

  /** What `samerun record --model` offers the model. */
  async toolDefinitions(): Promise<JsonText> {
    const listed = this.client && (await this.watched(this.client.listTools({}, NO_TIMEOUT)));
    return JSON.stringify(listed?.tools ?? []);
  }

  /** Without a starting folder, the server's state is out of sight. */
  async snapshot(): Promise<SnapshotResult> {
    await this.watched(Promise.resolve());
    return { ...(this.plan.folder && { tables: folderState(this.copy.scratch) }), rng: this.rng };
  }

  async controls(request?: Parameters<ControlLink["ask"]>[0]): Promise<Usage> {
    const usage = await this.watched(this.link.ask(request));
    this.rng = usage.rng;
    return usage;
  }

  async close(): Promise<void> {
    this.closing.abort();
    const transport = this.client?.transport;
    // A server that goes on running would keep the session.
    if (!this.process && transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(2000, undefined, { ref: false })]);
    }
    await this.client?.close();
    this.kill();
    this.link.close();
    await this.process?.close();
    this.listener?.release();
  }

  kill(): void {
    this.process?.kill();
    this.guard.watch();
  }

  private async start(conditions: Conditions): Promise<void> {
    const { plan, copy } = this;
    const listener = plan.url === undefined ? undefined : await Listener.reserve(plan.url);
    this.listener = listener;
    const filled = (word: string) => copy.toEnvironment(listener ? word.replaceAll(PORT, listener.port) : word);
    const declared = Object.entries(plan.variables).map(([name, value]) => [name, filled(value)]);
    const inherited = { ...process.env, PWD: copy.path, ...Object.fromEntries(declared) };
    const env = { ...inherited, ...(await this.link.listen(conditions, inherited)) };
    this.process = new ServerProcess({ words: plan.words.map(filled), cwd: copy.path, env }, this.wire, !listener);
    this.guard.watch(this.process.group);
    if (listener) await this.watched(listener.opened(this.closing.signal));
  }

  private watched<Result>(work: Promise<Result>): Promise<Result> {
    return Promise.race([this.wire.failure, work]);
  }
}
