import { printable } from "../../support/text.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** Text for the content or a quoted attribute of HTML or XML. What XML cannot hold at all is spelled out. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(
    /[&<>"'\ufffe\uffff\p{Surrogate}]/gu,
    (char) => ENTITIES[char] ?? `\\u${char.charCodeAt(0).toString(16)}`,
  );
}

type Attributes = Record<string, string | number | boolean | undefined>;

/** The attributes are plain text. One that is undefined or false is left out. */
export function openingTag(name: string, attributes: Attributes): string {
  let opening = name;
  for (const [key, value] of Object.entries(attributes)) {
    if (value === true) opening += ` ${key}=""`;
    else if (value !== undefined && value !== false) opening += ` ${key}="${escapeMarkup(String(value))}"`;
  }
  return `<${opening}>`;
}

/** `content` is markup already. */
export function tag(name: string, attributes: Attributes, content = ""): string {
  return `${openingTag(name, attributes)}${content}</${name}>`;
}
