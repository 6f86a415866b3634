/** A branch as an MCP server, so that any agent can take the run over. */
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import pLimit from "p-limit";
import { Censored } from "../../core/environment/session.js";
import { stringifyJson } from "../../core/trace/json.js";
import { actionOfCall, type ToolDefinition } from "../../core/trace/tool-definitions.js";
import { InputError } from "../../support/errors.js";
import { packageVersion } from "../../support/package.js";
import type { Branch } from "../probe/branch.js";

const TEXT = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };

const OWN_TOOLS: ToolDefinition[] = [
  {
    name: "samerun_conversation",
    description:
      "Gives the conversation that you take over: the instructions, the user's request and each call so far.",
  },
  {
    name: "samerun_reply",
    description: "Says something to the user, and gives the user's next message. That is recorded, and does not adapt.",
    parameters: TEXT,
  },
  { name: "samerun_finish", description: "Gives your final answer, and ends the run.", parameters: TEXT },
];

const INSTRUCTIONS =
  "You take over an agent's run midway. Call samerun_conversation first, do what the user asks with the other tools, and end with samerun_finish.";

/** A schema may hold numbers that only our own writer spells. */
const listed = ({ name, description, parameters }: ToolDefinition): Tool => ({
  name,
  description,
  inputSchema: { ...JSON.parse(stringifyJson(parameters ?? {})), type: "object" },
});

const result = (text: string, isError = false): CallToolResult => ({ content: [{ type: "text", text }], isError });

export class BranchServer {
  readonly server = new Server(
    { name: "samerun", version: packageVersion() },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  /** Why the branch cannot go on, once a cap or a crash has ended it. */
  private censored?: Censored;
  private readonly inOrder = pLimit(1);
  private ending?: string;

  /** `path` is written after every call, so that a server which is killed loses only the verdict. */
  constructor(
    private readonly branch: Branch,
    private readonly path: string,
  ) {
    this.server.setRequestHandler(ListToolsRequestSchema, () =>
      this.inOrder(async () => ({ tools: [...(await branch.tools()), ...OWN_TOOLS].map(listed) })),
    );
    this.server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
      this.inOrder(() => this.take(params.name, params.arguments ?? {})).catch((error) => {
        if (error instanceof Censored) this.censored ??= error;
        else if (!(error instanceof InputError)) throw error;
        return result(error.message, true);
      }),
    );
  }

  /** Grades and saves the branch, unless the agent has finished it already. Says how it went. */
  finish(): Promise<string> {
    return this.inOrder(() => this.end());
  }

  private async end(answer?: string): Promise<string> {
    if (this.censored) throw this.censored;
    if (this.ending !== undefined) return this.ending;
    this.branch.leaveArchive();
    if (answer !== undefined) this.branch.answer(answer);
    const { verdict, unknown } = await this.branch.save(this.path);
    this.ending = verdict ? `The run ${verdict.success ? "passes" : "fails"}.` : `The run has no verdict: ${unknown}.`;
    return this.ending;
  }

  private async take(tool: string, given: Record<string, unknown>): Promise<CallToolResult> {
    const { branch } = this;
    if (this.ending !== undefined) throw new InputError("The run has ended.");
    if (tool === "samerun_conversation") return result(stringifyJson(await branch.messages()));
    const text = () => {
      if (typeof given.text !== "string") throw new InputError(`${tool} takes {"text": "…"}.`);
      return given.text;
    };
    if (tool === "samerun_finish") return result(await this.end(text()));
    try {
      if (tool === "samerun_reply") return result(await branch.reply(text()));
      if (branch.usersTools.has(tool)) throw new InputError(`Only the user can call ${tool}.`);
      const action = actionOfCall(tool, JSON.stringify(given), branch.takes.includes("cell"));
      const { output, failed, isError } = await branch.step(action);
      return result(output, isError ?? failed);
    } finally {
      branch.saveUnfinished(this.path);
    }
  }
}
