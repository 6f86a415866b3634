/** Takes a call's arguments and result out of what an instrumentor wrapped them in. */
import {
  isJsonObject,
  type Json,
  type JsonObject,
  keysOf,
  listAt,
  memberOf,
  objectOf,
  stringAt,
  tryParseJson,
} from "../../../plugin.js";

/** An attribute as the value that it holds, if it is the JSON text of one. */
export const parsed = (value: Json | undefined) => (typeof value === "string" ? (tryParseJson(value) ?? value) : value);

/** The names of a tool's parameters, from a JSON Schema or from smolagents' table of them. */
export function parameterNames(declared: Json | undefined): string[] {
  const schema = parsed(declared);
  const properties = memberOf(schema, "properties");
  const table = isJsonObject(properties) && !stringAt(properties, "type") ? properties : schema;
  return isJsonObject(table) && stringAt(table, "type") === undefined ? keysOf(table) : [];
}

/** A Python call, as smolagents', CrewAI's and LlamaIndex's instrumentors and OpenLLMetry's decorators write it. */
function ofPythonCall(call: JsonObject, names: string[]): JsonObject | undefined {
  const positional = listAt(call, "args");
  const named = isJsonObject(call.kwargs) ? call.kwargs : {};
  const [only] = positional;
  // smolagents lets a tool be called with one dictionary of its arguments.
  if (positional.length === 1 && keysOf(named).length === 0 && isJsonObject(only)) {
    if (names.length > 0 && keysOf(only).every((key) => names.includes(key))) return only;
  }
  if (positional.length > names.length) return undefined;
  const byPosition = positional.map((value, index): [string, Json] => [names[index] ?? "", value]);
  return objectOf([...byPosition, ...keysOf(named).map((key): [string, Json] => [key, named[key] ?? null])]);
}

/**
 * The arguments, or undefined if the span does not say what they were called.
 * @param wrapsCalls Whether the instrumentor is one that logs Python calls. Elsewhere `kwargs` is a tool's own name.
 */
export function unwrapArguments(given: Json | undefined, names: string[], wrapsCalls: boolean): JsonObject | undefined {
  const value = parsed(parsed(given));
  if (!isJsonObject(value)) {
    // OpenInference writes a lone text argument without its name. Old releases write a dictionary as Python prints it.
    const [name, ...others] = names;
    const isText = typeof given === "string" && !given.trimStart().startsWith("{");
    return name !== undefined && others.length === 0 && isText && value === given
      ? objectOf([[name, given]])
      : undefined;
  }
  const keys = keysOf(value);
  if (names.length > 0 && keys.every((key) => names.includes(key))) return value;
  // OpenLLMetry logs all that LangChain hands to its callback.
  if (typeof value.input_str === "string" && "tags" in value && "kwargs" in value) {
    return isJsonObject(value.inputs) ? value.inputs : unwrapArguments(value.input_str, names, false);
  }
  if (value.type === "tool_call" && typeof value.name === "string" && isJsonObject(value.args)) return value.args;
  const isCall = keys.every((key) => /^(args|kwargs|sanitize_inputs_outputs)$/.test(key));
  const hasCallShape = isJsonObject(value.kwargs) && (value.args === undefined || Array.isArray(value.args));
  return wrapsCalls && isCall && hasCallShape ? ofPythonCall(value, names) : value;
}

export interface Unwrapped {
  /** Undefined where the envelope hides it. */
  content: Json | undefined;
  /** The id of the call, which a tool's span may lack. */
  id?: string | undefined;
}

const PRINTED_MESSAGE = /^(?:content=|Command\(|ToolMessage\().* tool_call_id='([^']*)'/s;
const PRINTED_CONTENT = /^content=(?:'([^'\\]*)'|"([^"\\]*)") (?:name|id|tool_call_id)=/;

/** LangChain's ToolMessage: dumped in any of three ways, inside a graph's Command, or as Python prints it. */
function ofToolMessage(value: Json | undefined): Unwrapped | undefined {
  if (typeof value === "string") {
    const id = PRINTED_MESSAGE.exec(value)?.[1];
    const content = PRINTED_CONTENT.exec(value);
    return id === undefined ? undefined : { id, content: content?.[1] ?? content?.[2] };
  }
  const inCommand = memberOf(value, "goto") === undefined ? undefined : listAt(value, "update", "messages").at(-1);
  if (inCommand !== undefined) return ofToolMessage(inCommand);
  const isDump = listAt(value, "id").at(-1) === "ToolMessage";
  if (!isDump && stringAt(value, "type") !== "tool") return undefined;
  const fields = memberOf(value, isDump ? "kwargs" : "data") ?? value;
  const id = stringAt(fields, "tool_call_id");
  return id === undefined ? undefined : { id, content: memberOf(fields, "content") };
}

/** Strands' blocks have no type: each is `{text}` or `{json}`. */
export function ofStrandsBlocks(value: Json | undefined): Unwrapped {
  const blocks = listAt(value);
  const json = blocks.length === 1 ? memberOf(blocks[0], "json") : undefined;
  const texts = blocks.map((block) => stringAt(block, "text"));
  return { content: json ?? (Array.isArray(value) && !texts.includes(undefined) ? texts.join("\n") : undefined) };
}

/** The result inside an envelope that shows by its shape, or undefined if there is none. */
export function unwrapResult(result: Json | undefined, isOpenLlmetry: boolean): Unwrapped | undefined {
  const value = parsed(result);
  const keys = isJsonObject(value) ? keysOf(value).join() : "";
  const inner = memberOf(value, "output");
  if (keys === "output" || keys === "output,kwargs") {
    return ofToolMessage(inner) ?? (isOpenLlmetry && keys !== "output" ? { content: inner } : undefined);
  }
  // LlamaIndex's ToolOutput.
  if (stringAt(value, "tool_name") !== undefined && memberOf(value, "raw_input") !== undefined) {
    const texts = listAt(value, "blocks").map((block) => stringAt(block, "text"));
    const said = texts.length > 0 && !texts.includes(undefined) ? texts.join("\n") : undefined;
    return { content: stringAt(value, "content") ?? said };
  }
  return ofToolMessage(value);
}
