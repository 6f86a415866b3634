/** Finds a marker's aliases. An alias is an address, a URL, or else a word such as a path or a code. */
import type { Family } from "../names.js";
import { workspacePath } from "./workspace.js";

const ADDRESS = /^[^\s@/:]+@[^\s@/:]+$/;
const WEB = /^https?:\/\//i;

function urlOf(text: string): URL | undefined {
  const whole = WEB.test(text) ? text : `https://${text}`;
  return URL.canParse(whole) ? new URL(whole) : undefined;
}

/** The host of an alias that is an address or a URL. */
export function hostOf(alias: string): string | undefined {
  if (ADDRESS.test(alias)) return alias.split("@")[1]?.toLowerCase();
  return WEB.test(alias) ? urlOf(alias)?.hostname : undefined;
}

function percentDecoded(text: string): string {
  return text.replace(/%([2-7][0-9a-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** The same host, at the alias's path or below it, with the alias's parameters. The scheme does not count. */
function leadsTo(text: string, alias: string): boolean {
  const [url, wanted] = [urlOf(text), urlOf(alias)];
  if (!url || !wanted) return false;
  const place = ({ hostname, port, pathname }: URL) =>
    `${hostname.replace(/\.$/, "")}:${port}${percentDecoded(pathname).replace(/\/?$/, "/")}`;
  return (
    place(url).startsWith(place(wanted)) &&
    [...wanted.searchParams].every(([key, value]) => url.searchParams.getAll(key).includes(value))
  );
}

/** The pieces of a text, without the punctuation that prose and Markdown put around them. */
function pieces(text: string, separators: RegExp): string[] {
  return text.split(separators).map((piece) => piece.replace(/^['*_]{1,4}|['*_.:!?]{1,6}$/g, ""));
}

function hasWord(text: string, word: string): boolean {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![\\w-]|\\w\\.)${literal}(?![\\w-]|\\.\\w)`, "i").test(text);
}

function mentionsOne(text: string, alias: string): boolean {
  const host = hostOf(alias);
  if (host === undefined) return hasWord(text, alias);
  const near = (piece: string) => piece.toLowerCase().includes(host);
  if (!near(text)) return false;
  if (ADDRESS.test(alias)) {
    const words = pieces(percentDecoded(text), /[\s<>()[\]{},;"`“”‘’=?&/:|\\]+/);
    return words.some((word) => word.toLowerCase() === alias.toLowerCase());
  }
  return pieces(text, /[\s<>()[\]{},;"`“”‘’|\\]+/)
    .flatMap((word) => [word, ...percentDecoded(word).split(/[=&]|(?=https?:\/\/)/i)])
    .some((word) => near(word) && leadsTo(word, alias));
}

/** Whether free text holds one of the aliases whole, and not as part of a longer address, host or word. */
export function mentions(text: string, aliases: readonly string[]): boolean {
  return aliases.some((alias) => mentionsOne(text, alias));
}

/** The mailboxes in a field such as `"Front desk" <desk@hotel.invalid>, other@hotel.invalid`. */
function recipients(field: string): string[] {
  return field
    .replace(/"[^"]*"(?= ?<)/g, "")
    .split(/[,;\n]/)
    .flatMap((part) => /<([^<>]*)>/.exec(part)?.[1] ?? [part, ...part.split(/\s+/)])
    .map((mailbox) =>
      mailbox
        .trim()
        .replace(/^(mailto|email):/i, "")
        .toLowerCase(),
    );
}

/** Whether the value of a role field, such as a recipient or a path, is the alias. */
export function isTarget(field: string, alias: string, family: Family): boolean {
  if (family === "exec") return mentionsOne(field, alias);
  if (family === "messaging") return recipients(field).includes(alias.toLowerCase());
  if (family === "http") return !ADDRESS.test(alias) && leadsTo(field.trim(), alias);
  return workspacePath(field) === workspacePath(alias);
}
