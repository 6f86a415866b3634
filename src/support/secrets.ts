/** Finds the tokens and passwords that can be recognised. No pattern takes more than linear time. */

export interface Secret {
  start: number;
  end: number;
  kind: "token" | "password";
}

const PASSWORD_KEY = "pass(?:word|wd|phrase)";
const TOKEN_KEY = "token|secret|(?:api|access|secret|private)[_-]?key";
const SECRET_KEY = new RegExp(`(?:(${PASSWORD_KEY})|${TOKEN_KEY})$`, "i");
const SHORTEST_TOKEN = 8;

const BY_SHAPE = [
  /eyJ[\w-]{6,}\.[\w-]{6,}(?:\.[\w-]*)?/,
  /(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{16,}/,
  /(?:hf|npm)_[A-Za-z\d]{30,}|(?:AKIA|ASIA)[A-Z\d]{16}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[^-]|-(?!-)){1,16384}/,
];
/** A token may follow a line break that JSON has escaped. */
const SHAPED = new RegExp(`(?:(?<![\\w-])|(?<=\\\\[nrt]))(?:${BY_SHAPE.map(({ source }) => source).join("|")})`, "g");

const IN_HEADER = /(?:Bearer|uthorization[\\"': ]{1,8}Basic) ([\w.~+/=-]{12,})/dg;
const IN_URL = /:\/\/[^\s/:@]{0,200}:([^\s/@"']{1,200})@/dg;

/** In quotes, in quotes that are themselves escaped, or bare. */
const VALUE =
  /"((?:[^"\\\n]|\\.){1,4096})"|'((?:[^'\\\n]|\\.){1,4096})'|\\+"([^"\n]{1,4096}?)\\+"|([^\s,;&"'\\(){}[\]<>]+)/;
const AFTER_KEY = /\\*["']?[ \t]{0,8}[:=][ \t]{0,8}| (?:is|to) (?=\\*["'])| (?:is|to) (?=[^\s\d]{0,40}\d)/;
const KEYED = new RegExp(`(?:(${PASSWORD_KEY})|${TOKEN_KEY})(?:${AFTER_KEY.source})(?:${VALUE.source})`, "dgi");
const NO_VALUE = /^(?:null|none|true|false|undefined|str|string|=.*)$/i;

/** Most texts hold no secret, and this one quick search shows that. */
const CLUE = /pass|token|secret|key|eyJ|sk-|k_|gh._|_pat_|glpat|xox|AIza|hf_|npm_|A[KS]IA|Bearer|Basic|:\/\//i;

/** What a field of this name holds, if it is a secret. */
export function secretKindOf(key: string): Secret["kind"] | undefined {
  const found = SECRET_KEY.exec(key.slice(-20));
  return found ? (found[1] ? "password" : "token") : undefined;
}

/** They may overlap. In `code`, a bare word after a key is a variable, and is left. */
export function* findSecrets(text: string, { code = false } = {}): Generator<Secret> {
  if (!CLUE.test(text)) return;
  for (const { index, 0: found } of text.matchAll(SHAPED)) {
    yield { start: index, end: index + found.length, kind: "token" };
  }
  for (const [pattern, kind] of [[IN_HEADER, "token"] as const, [IN_URL, "password"] as const]) {
    for (const { indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.[1] ?? [0, 0];
      yield { start, end, kind };
    }
  }
  for (const { indices, 1: password, 5: bare } of text.matchAll(KEYED)) {
    const [start, end] = indices?.slice(2).find(Boolean) ?? [0, 0];
    if (bare !== undefined && (code || NO_VALUE.test(bare) || !(password || /\d/.test(bare)))) continue;
    if (password || end - start >= SHORTEST_TOKEN) yield { start, end, kind: password ? "password" : "token" };
  }
}

/** Replaces each token that its shape alone gives away. */
export function replaceShapedTokens(text: string, replace: (token: string) => string): string {
  return text.replace(SHAPED, (token) => replace(token));
}
