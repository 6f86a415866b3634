import type { Format } from "../../core/archive/format.js";
import { chatFormats } from "./chat/formats.js";
import { inspectFormat } from "./inspect/reader.js";
import { mcpFormat } from "./mcp/reader.js";
import { otelFormat } from "./otel/reader.js";

/** Formats that belong to no benchmark, in the order in which they are tried. Chat logs take whatever has messages. */
export const generalFormats: Format[] = [inspectFormat, otelFormat, mcpFormat, ...chatFormats];
