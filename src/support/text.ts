// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const UNPRINTABLE = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Makes untrusted text safe for a terminal: control characters, other than newline and tab, are spelled out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** A command that a POSIX shell splits back into exactly these words. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** Orders by code unit, so that results do not depend on the locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** A word of a command line, without the password of any queue address in it. */
export function withoutPassword(word: string): string {
  return word
    .replace(/(rediss?:\/\/)([^:@]*)(?::.*)?@/is, (_, scheme, user) => (user ? `${scheme}${user}@` : scheme))
    .replace(/(rediss?:\/\/[^?]*)\?.*/is, "$1");
}

/** The same in every locale. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** Such as `a, b and c`. */
export function listed(items: readonly string[], conjunction = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** The same value as `JSON.stringify` gives, but also without the terminal codes that JSON may leave unescaped. */
export function toJson(value: object, indent?: number): string {
  return printable(JSON.stringify(value, undefined, indent));
}
