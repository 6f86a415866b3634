/** Runs a call through the Vercel AI SDK's own generateText, with a stand-in for the model that makes just that call. */
import { type Call, type Caller, cannotReplay, isObject, setupFault } from "./caller.js";

const { createRequire } = process.getBuiltinModule("node:module");
const { pathToFileURL } = process.getBuiltinModule("node:url");

const OLDEST_MAJOR = 5;
/** The version of the model interface that each major release of the SDK brought. */
const modelVersionOf = (major: number) => `v${Math.min(major, 7) - 3}`;

/** The SDK's own ids and timings would otherwise pass for draws and clock reads of the tool. */
const WITHOUT_DRAWS = { generateId: () => "replay", generateCallId: () => "replay", now: () => 0 };

type Tools = Record<string, Record<string, unknown>>;

interface Part {
  type: string;
  error?: unknown;
  output?: { type: string; value?: unknown };
}

interface Generated {
  content: Part[];
  responseMessages?: { content: Part[] }[];
  response: { messages: { content: Part[] }[] };
}

interface Sdk {
  major: number;
  generateText(options: object): Promise<Generated>;
}

const isTool = (value: unknown) =>
  isObject(value) && ("inputSchema" in value || ("parameters" in value && "execute" in value));

/** The tools of an agent, or of an object or a module that has some. */
function toolsIn(named: unknown): Tools | undefined {
  if (!isObject(named)) return undefined;
  const entries = Object.entries(isObject(named.tools) ? named.tools : named).filter(([, value]) => isTool(value));
  return entries.length > 0 ? (Object.fromEntries(entries) as Tools) : undefined;
}

/** The user's own copy, in the module format that they have already loaded. */
async function importSdk(file: string): Promise<Sdk> {
  const require = createRequire(file);
  let manifest: string;
  try {
    manifest = require.resolve("ai/package.json");
  } catch {
    throw setupFault(file, 'these look like tools of the AI SDK, but the package "ai" is not installed beside them.');
  }
  const { version, exports } = require(manifest);
  const major = Number.parseInt(version, 10);
  if (major < OLDEST_MAJOR)
    throw setupFault(file, `--tools needs ai ${OLDEST_MAJOR} or later, and this is ${version}.`);
  const entry = exports["."];
  const isRequired = entry.require && require.resolve("ai") in require.cache;
  const sdk = isRequired ? require("ai") : await import(new URL(entry.import, pathToFileURL(manifest)).href);
  return { major, generateText: sdk.generateText };
}

function modelFor(call: Call, major: number): object {
  // The host gives a large integer as a BigInt. The SDK would have rounded it.
  const input = JSON.stringify(call.arguments, (_, value) => (typeof value === "bigint" ? Number(value) : value));
  const content = [{ type: "tool-call", toolCallId: call.id, toolName: call.tool, input }];
  const reply =
    major === OLDEST_MAJOR
      ? { finishReason: "tool-calls", usage: {} }
      : { finishReason: { unified: "tool-calls" }, usage: { inputTokens: {}, outputTokens: {} } };
  return {
    specificationVersion: modelVersionOf(major),
    provider: "samerun",
    modelId: "replay",
    supportedUrls: {},
    doGenerate: async () => ({ content, warnings: [], response: { id: call.id, timestamp: new Date(0) }, ...reply }),
  };
}

/** From release 7 on, each tool has a context of its own. One that is not given by tool goes to them all. */
function contextOptions(context: unknown, tools: Tools, major: number): object {
  if (major < 7) return { experimental_context: context };
  const names = Object.keys(isObject(context) ? context : {});
  const isByTool = names.length > 0 && names.every((name) => Object.hasOwn(tools, name));
  return { toolsContext: isByTool ? context : Object.fromEntries(Object.keys(tools).map((name) => [name, context])) };
}

/** As the reader of the SDK's messages gives it. */
function textOf({ type, value }: NonNullable<Part["output"]>): unknown {
  if (type === "content" && Array.isArray(value)) return value.map((part) => part.text).join("\n");
  return value ?? null;
}

/** Nothing if `named` holds no tool of the SDK. */
export async function aiSdkCaller(named: unknown, file: string): Promise<Caller | undefined> {
  const found = toolsIn(named);
  if (!found) return undefined;
  const { major, generateText } = await importSdk(file);
  // A logged call ran, so it had any approval that it needs.
  const tools = Object.fromEntries(
    Object.entries(found).map(([name, tool]) => [name, { ...tool, needsApproval: false }]),
  );
  const settings = isObject(named) && isObject(named.settings) ? named.settings : {};
  return async (call, context = settings.toolsContext ?? settings.experimental_context) => {
    if (Object.hasOwn(found, call.tool) && !found[call.tool]?.execute) {
      throw cannotReplay(call, "has no execute function, so it ran elsewhere or not at all");
    }
    const options = context === undefined ? {} : contextOptions(context, tools, major);
    const result = await generateText({
      model: modelFor(call, major),
      tools,
      prompt: "replay",
      maxRetries: 0,
      _internal: WITHOUT_DRAWS,
      ...options,
    });
    call.thrown.push(
      ...result.content
        .filter(({ type, error }) => type === "tool-error" && error instanceof Error)
        .map(({ error }) => error),
    );
    const parts = (result.responseMessages ?? result.response.messages).flatMap(({ content }) => content);
    const output = parts.find(({ type }) => type === "tool-result")?.output;
    if (!output) throw cannotReplay(call, "gave no result");
    return textOf(output);
  };
}
