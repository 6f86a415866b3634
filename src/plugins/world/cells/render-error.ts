import type { Variant } from "../options.js";

export interface CellError {
  name: string;
  message: string;
  stack: string;
  /** The global variables when it was thrown. */
  globals: string[];
}

/** The two renderers agree on type and message. The older one also shows built-in frames, and suggests no name. */
export function renderError(error: CellError, renderer: Variant["errorRenderer"]): string {
  const shown = renderer === "older" ? /cell-\d|\(native\)/ : /cell-\d/;
  const frames = error.stack.split("\n").filter((frame) => shown.test(frame));
  return [`${error.name}: ${error.message}${renderer === "older" ? "" : suggestion(error)}`, ...frames].join("\n");
}

function suggestion({ message, globals }: CellError): string {
  const missing = /^'(\w{3,})' is not defined$/.exec(message)?.[1];
  const similar = missing && globals.find((name) => name.startsWith(missing));
  return similar ? `. Did you mean: '${similar}'?` : "";
}
