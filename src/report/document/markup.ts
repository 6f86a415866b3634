import { printable } from "../../support/text.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** Text for the content or a quoted attribute of HTML or XML. What XML cannot hold at all is spelled out. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(
    /[&<>"'\ufffe\uffff\p{Surrogate}]/gu,
    (char) => ENTITIES[char] ?? `\\u${char.charCodeAt(0).toString(16)}`,
  );
}

/** `content` is markup already; the attributes are plain. One that is undefined or false is left out. */
export function tag(name: string, attributes: Record<string, string | number | boolean | undefined>, content = "") {
  let opening = name;
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false)
      opening += ` ${key}="${value === true ? "" : escapeMarkup(String(value))}"`;
  }
  return `<${opening}>${content}</${name}>`;
}
