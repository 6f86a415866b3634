import { setTimeout as sleep } from "node:timers/promises";
import OpenAI, { APIConnectionError, APIError, BadRequestError } from "openai";
import { JsonNumber } from "../../core/trace/json.js";
import type { ToolDefinition } from "../../core/trace/tool-definitions.js";
import { InputError, messageOf } from "../../support/errors.js";
import { type ChatModel, type ChatRequest, ModelError, type Reply, type Tokens } from "./chat-model.js";
import { replyOf } from "./completion.js";

export interface EndpointOptions {
  model: string;
  /** Such as `http://127.0.0.1:8080/v1`. There is no default. */
  baseUrl: string;
  /** The variable that holds the key. By default SAMERUN_API_KEY, if that is set. With null, no key is sent. */
  keyEnv?: string | null;
  /** Seconds for one request, its reply's body included. */
  requestTimeout?: number;
  retries?: number;
  maxTokens?: number;
  temperature?: number;
}

const DEFAULT_KEY_VARIABLE = "SAMERUN_API_KEY";
/** A server that asks for a longer wait has, in effect, refused. */
const LONGEST_WAIT_MS = 300_000;
const UNREACHED_IN_A_ROW = 3;
const RETRIED_STATUSES = new Set([408, 409, 429]);
const REMEDIES: Record<number, string> = {
  401: "check the key",
  403: "check the key",
  404: "check the model's name, and that the address ends as the server expects, usually in /v1",
};

/** The client's JSON.stringify would send a schema's `0.0`, which keeps its spelling, as an object. */
function functionOf(tool: ToolDefinition): OpenAI.ChatCompletionFunctionTool {
  const plain = JSON.stringify(tool, (_, value) => (value instanceof JsonNumber ? Number(value.text) : value));
  return { type: "function", function: JSON.parse(plain) };
}

/** The client adds the headers in this variable to every request, unless each is set to null. */
function withoutCustomHeaders(): Record<string, null> {
  const lines = (process.env.OPENAI_CUSTOM_HEADERS ?? "").split("\n").filter((line) => line.includes(":"));
  return Object.fromEntries(lines.map((line) => [line.slice(0, line.indexOf(":")).trim(), null]));
}

/** What the server asks for in Retry-After, as seconds or as a date; else a wait that doubles, with jitter. */
function waitBefore(retry: number, error: unknown): number {
  const asked = error instanceof APIError ? error.headers?.get("retry-after") : undefined;
  const wait = asked && (Number.isNaN(Number(asked)) ? Date.parse(asked) - Date.now() : Number(asked) * 1000);
  if (typeof wait === "number" && !Number.isNaN(wait)) return Math.max(0, wait);
  return Math.min(500 * 2 ** retry, 8000) * (1 - Math.random() / 4);
}

function keyFrom(variable: string | undefined): string | undefined {
  const key = process.env[variable ?? DEFAULT_KEY_VARIABLE]?.trim();
  if (key || variable === undefined) return key || undefined;
  // The message leaves out the name, since someone may have passed the key itself.
  throw new InputError("the variable that --key-env names is not set; pass the variable's name, not the key");
}

function checkedAddress(baseUrl: string): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new InputError("--base-url must be like http://127.0.0.1:8080/v1, with no password or query in it");
  }
  return baseUrl;
}

/** A model behind an OpenAI-compatible chat endpoint. */
export class Endpoint implements ChatModel {
  readonly name: string;
  /** The totals of all replies so far. */
  readonly used: Tokens & { replies: number } = { input: 0, output: 0, replies: 0 };
  readonly #key?: string;
  readonly #client: OpenAI;
  /** How many calls in a row got no connection. */
  #unreached = 0;
  /** Some servers know only the older name, and ignore the newer. OpenAI's reasoning models refuse the older. */
  #lengthField: "max_tokens" | "max_completion_tokens" = "max_tokens";

  constructor(private readonly options: EndpointOptions) {
    this.name = options.model;
    this.#key = options.keyEnv === null ? undefined : keyFrom(options.keyEnv);
    this.#client = new OpenAI({
      baseURL: checkedAddress(options.baseUrl),
      apiKey: this.#key ?? "unused",
      // Unless these are set, the client reads them from variables that are meant for OpenAI's own servers.
      defaultHeaders: { ...withoutCustomHeaders(), Authorization: this.#key ? `Bearer ${this.#key}` : null },
      adminAPIKey: null,
      organization: null,
      project: null,
      // The client's own retries cannot be interrupted while they wait, and pass over a broken body.
      maxRetries: 0,
      timeout: this.timeoutMs + 1000,
    });
  }

  private get timeoutMs(): number {
    return Math.ceil((this.options.requestTimeout ?? 120) * 1000);
  }

  async reply(request: ChatRequest): Promise<Reply> {
    for (let retry = 0; ; retry++) {
      try {
        return this.count(await this.sendWithKnownField(request));
      } catch (error) {
        const wait = waitBefore(retry, error);
        const status = error instanceof APIError ? error.status : undefined;
        const transient = status === undefined || status >= 500 || RETRIED_STATUSES.has(status);
        const spent = retry >= (this.options.retries ?? 3) || wait > LONGEST_WAIT_MS || request.signal?.aborted;
        if (!transient || spent) throw this.failure(error, status);
        await sleep(wait, undefined, { signal: request.signal }).catch(() => {
          throw this.failure(error, status);
        });
      }
    }
  }

  private async sendWithKnownField(request: ChatRequest): Promise<Reply> {
    const sentOlder = this.#lengthField === "max_tokens" && this.options.maxTokens !== undefined;
    try {
      return await this.send(request);
    } catch (error) {
      const wantsNewer = error instanceof BadRequestError && /use .?max_completion_tokens/i.test(error.message);
      if (!sentOlder || !wantsNewer) throw error;
      this.#lengthField = "max_completion_tokens";
      return this.send(request);
    }
  }

  private async send({ messages, tools, schema, signal }: ChatRequest): Promise<Reply> {
    const stop = new AbortController();
    const abort = () => stop.abort(new Error("the run's time was up"));
    const timer = setTimeout(() => stop.abort(new Error(`no reply in ${this.timeoutMs / 1000} s`)), this.timeoutMs);
    signal?.addEventListener("abort", abort);
    try {
      signal?.throwIfAborted();
      const body = {
        model: this.name,
        messages: [...messages],
        tools: tools?.length ? tools.map(functionOf) : undefined,
        response_format: schema && {
          type: "json_schema" as const,
          json_schema: { name: "reply", strict: true, schema },
        },
        [this.#lengthField]: this.options.maxTokens,
        temperature: this.options.temperature,
      };
      return replyOf(await this.#client.chat.completions.create(body, { signal: stop.signal }));
    } catch (error) {
      throw stop.signal.aborted ? stop.signal.reason : error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }

  private count(reply: Reply): Reply {
    this.#unreached = 0;
    this.used.replies++;
    this.used.input += reply.tokens?.input ?? 0;
    this.used.output += reply.tokens?.output ?? 0;
    return reply;
  }

  /** A wrong key or name, or a server that is gone, would fail every run alike, so it stops the command instead. */
  private failure(error: unknown, status: number | undefined): Error {
    const said = error instanceof SyntaxError ? "the reply is not JSON" : messageOf(error);
    const cause = (this.#key ? said.replaceAll(this.#key, "[key]") : said).slice(0, 500);
    this.#unreached = error instanceof APIConnectionError ? this.#unreached + 1 : 0;
    const gone = this.#unreached >= (this.used.replies === 0 ? 1 : UNREACHED_IN_A_ROW);
    const remedy = gone ? "check the address, and that the server runs" : REMEDIES[status ?? 0];
    if (!remedy) return new ModelError(cause);
    return new InputError(`${this.name} at ${this.options.baseUrl}: ${cause.replace(/\.$/, "")}; ${remedy}`);
  }
}
