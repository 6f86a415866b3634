/** How tools are described to a model. */
import { z } from "zod";
import { validate } from "../../support/validate.js";
import { isJsonObject, type Json, type JsonObject, type JsonText, stringAt } from "./json.js";
import { jsonObject } from "./json-schemas.js";
import { parseJson } from "./parse-json.js";
import type { Action } from "./trace.js";

export type ToolDefinition = {
  name: string;
  description?: string;
  /** A JSON Schema of the arguments. */
  parameters?: JsonObject;
};

/** OpenAI's form, in which the definition stands under `function`, or the definition alone, or Anthropic's, or MCP's. */
const toolDefinition = z
  .preprocess(
    (tool) => (isJsonObject(tool) && tool.function) || tool,
    z.object({
      name: z.string().min(1),
      description: z.string().optional(),
      parameters: jsonObject.optional(),
      inputSchema: jsonObject.optional(),
      input_schema: jsonObject.optional(),
    }),
  )
  .transform(
    ({ inputSchema, input_schema, parameters = inputSchema ?? input_schema, ...tool }): ToolDefinition => ({
      ...tool,
      parameters,
    }),
  );

export const toolList = z.array(toolDefinition).min(1);

export function toolsIn(value: Json, where: string): ToolDefinition[] {
  return validate(toolList, isJsonObject(value) && value.tools ? value.tools : value, where);
}

/** Those of a list that are functions. A provider's own tools, such as its web search, have no definition. */
export function functionsIn(list: JsonText | undefined): ToolDefinition[] {
  return [parseJson(list ?? "[]")].flat().flatMap((tool) => toolDefinition.safeParse(tool).data ?? []);
}

export const CELL_TOOL: ToolDefinition = {
  name: "execute",
  description: "Runs a cell of code in the environment, and gives what it printed.",
  parameters: { type: "object", properties: { code: { type: "string" } }, required: ["code"] },
};

/** What a model's call asks for. Where the environment runs cells, `CELL_TOOL` stands for one. */
export function actionOfCall(tool: string, argumentsJson: JsonText, runsCells: boolean): Action {
  const code = runsCells && tool === CELL_TOOL.name ? stringAt(parseJson(argumentsJson), "code") : undefined;
  return code === undefined ? { kind: "call", tool, arguments: argumentsJson } : { kind: "cell", code };
}
