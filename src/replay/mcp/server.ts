import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { isErrorReply, STRUCTURED_SETTING, textOfReply } from "../../core/archive/mcp-session.js";
import type { Opened, Operations, SnapshotResult, StepResult, Usage } from "../../core/environment/protocol.js";
import { isJsonObject, type JsonText } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { Action } from "../../core/trace/trace.js";
import { messageOf } from "../../support/errors.js";
import { packageVersion } from "../../support/package.js";
import { Fault, setupFault } from "../javascript/faults.js";
import { folderState } from "../working-folder/folder-state.js";
import type { WorkingCopy } from "../working-folder/working-copy.js";
import { ControlLink } from "./control-link.js";
import type { ServerPlan } from "./plan.js";
import { type OrphanGuard, ServerProcess } from "./server-process.js";

/** The runner's watchdog decides when a server has taken too long. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };
const UNCONTROLLED = "controls could not be preloaded into the MCP server: its seed, clock and entropy were its own";

/** One attempt's server, on a fresh copy of the starting folder. */
export class Server {
  private readonly client = new Client({ name: "samerun", version: packageVersion() });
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
    const declared = Object.entries(plan.variables).map(([name, value]) => [name, copy.toEnvironment(value)]);
    const inherited = { ...process.env, PWD: copy.path, ...Object.fromEntries(declared) };
    const env = { ...inherited, ...(await this.link.listen(conditions, inherited)) };
    const server = new ServerProcess({
      words: plan.words.map((word) => copy.toEnvironment(word)),
      cwd: copy.path,
      env,
    });
    this.process = server;
    this.guard.watch(server.group);
    await this.watched(
      this.client.connect(server, NO_TIMEOUT).catch((error) => {
        throw setupFault("the MCP server", `its handshake failed: ${messageOf(error)}`);
      }),
    );
    server.ready = true;
    const deviations = [...copy.deviations, ...(this.link.settle() ? [] : [UNCONTROLLED])];
    // A server's import cannot be told from the rest of its start, so all of that is phase "0".
    return { ...(await this.controls()), ...(conditions.tape && { importDraws: [] }), deviations };
  }

  async step(action: Action): Promise<StepResult> {
    if (action.kind !== "call" || !this.process) throw setupFault("the MCP server", "it takes tool calls, not code");
    await this.controls({ beforeStep: true });
    const call: ServerProcess["call"] = { arguments: this.copy.toEnvironment(action.arguments) };
    this.process.call = call;
    const request = this.client.request(
      { method: "tools/call", params: { name: action.tool } },
      ResultSchema,
      NO_TIMEOUT,
    );
    // An error reply is an observation like any other.
    await this.watched(request.catch(() => {}));
    const reply = tryParseJson(call.reply ?? "");
    const text = isJsonObject(reply) ? textOfReply(reply, this.withStructured) : undefined;
    if (text === undefined || !isJsonObject(reply)) {
      throw new Fault({ ending: "infrastructure", reason: "the MCP server's reply is neither a result nor an error" });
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
    const tools: unknown[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.watched(this.client.listTools({ cursor }, NO_TIMEOUT));
      tools.push(...page.tools);
      cursor = page.nextCursor;
    } while (cursor);
    return JSON.stringify(tools);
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
    this.kill();
    this.link.close();
    await this.process?.close();
  }

  kill(): void {
    this.process?.kill();
    this.guard.watch();
  }

  private watched<Result>(work: Promise<Result>): Promise<Result> {
    return this.process ? Promise.race([this.process.failure, work]) : work;
  }
}
