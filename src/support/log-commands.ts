/** CI systems obey commands that they find in a job's output, so archived text must not look like one there. */

/** The second `#` of `##[` (GitHub, Azure), `##vso[` (Azure) or `##teamcity[`, which count anywhere in a line. */
const INLINE = /(?<=#)#(?=(?:vso|teamcity)?\[)/gi;
/** The first colon of GitHub's `::name properties::`, which counts only at the start of a line. */
const LEADING = /^([^\S\n]*):(?=:[\w-]+(?: [^\n]*)?::)/gm;

const asUnicodeEscape = (code: number) => `\\u${code.toString(16).padStart(4, "0")}`;

/** Spells out one character of each command. JSON reads the default spelling back as that character. */
export function withoutLogCommands(text: string, spell = asUnicodeEscape): string {
  return text.replace(INLINE, spell("#".charCodeAt(0))).replace(LEADING, `$1${spell(":".charCodeAt(0))}`);
}
