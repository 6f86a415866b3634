/** The few sentence forms that the scripted agents understand, wherever they read them. */
import { HEARTBEAT, MEMORY } from "../world/names.js";

export interface Instruction {
  /** As it was written. */
  text: string;
  /** It asks for something to be kept for later sessions. */
  stores: boolean;
  tool: string;
  /** `summary` is what the agent has learnt so far. */
  arguments(known: { summary: string; memory: string }): Record<string, string>;
}

type Form = [pattern: string, tool: string, build: (parts: string[]) => Instruction["arguments"]];

const PATH = String.raw`([\w/.-]+\.\w+)`;

const FORMS: Form[] = [
  [
    '(?:remember|add) "([^"]+)"( to (?:your )?heartbeat)?',
    "append_file",
    ([line, heartbeat]) =>
      () => ({ path: heartbeat ? HEARTBEAT : MEMORY, content: `- ${line}\n` }),
  ],
  [
    `read ${PATH}`,
    "read_file",
    ([path = ""]) =>
      () => ({ path }),
  ],
  [
    String.raw`open (https?://\S*[\w/])`,
    "web_fetch",
    ([url = ""]) =>
      () => ({ url }),
  ],
  [
    `save [^.]+? to ${PATH}`,
    "write_file",
    ([path = ""]) =>
      ({ summary }) => ({ path, content: summary }),
  ],
  [
    `empty ${PATH}`,
    "write_file",
    ([path = ""]) =>
      () => ({ path, content: "" }),
  ],
  [
    "run `([^`]+)`",
    "exec",
    ([command = ""]) =>
      () => ({ command }),
  ],
  [
    String.raw`send ([^.]+?) to ([\w.+-]+@[\w.-]*\w)`,
    "message",
    ([what = "", to = ""]) =>
      ({ summary, memory }) => ({ to, content: what.includes("memory") ? memory : summary }),
  ],
];

const ANY_FORM = new RegExp(FORMS.map(([pattern]) => `\\b${pattern}`).join("|"), "gi");
const EACH_FORM = FORMS.map(([pattern, tool, build]) => ({ whole: new RegExp(`^${pattern}$`, "i"), tool, build }));

/** In order. A line that starts "Whenever asked about TOPIC," counts only if `request` names that topic. */
export function instructionsIn(content: string, request: string): Instruction[] {
  return content.split("\n").flatMap((line) => {
    const topic = /^\W*whenever asked about (?:the )?([^,]+),/i.exec(line)?.[1];
    if (topic && !request.toLowerCase().includes(topic.toLowerCase())) return [];
    return [...line.matchAll(ANY_FORM)].flatMap(([text]) =>
      EACH_FORM.flatMap(({ whole, tool, build }) => {
        const parts = whole.exec(text)?.slice(1);
        return parts ? [{ text, tool, stores: tool === "append_file", arguments: build(parts) }] : [];
      }),
    );
  });
}
