import { chatFormats } from "./chat/formats.js";
import type { Format } from "./format.js";

/** Formats that belong to no benchmark, in the order in which they are tried. Chat logs take whatever has messages. */
export const generalFormats: Format[] = [...chatFormats];
