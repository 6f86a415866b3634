import { limitOf, theLimit } from "../../support/input-limits.js";
import { type Json, JsonNumber, type JsonObject, setMember } from "./json.js";

export class JsonSyntaxError extends SyntaxError {
  constructor(
    readonly reason: string,
    private readonly text: string,
    readonly offset: number,
  ) {
    super(reason);
  }

  /** Line and column, both from 1. Worked out on demand, since most failed parses are only a question. */
  get place(): { line: number; column: number } {
    let line = 1;
    let start = 0;
    for (let at = this.text.indexOf("\n"); at >= 0 && at < this.offset; at = this.text.indexOf("\n", at + 1)) {
      line++;
      start = at + 1;
    }
    return { line, column: this.offset - start + 1 };
  }
}

/** The text may well be JSON, but is past the nesting limit. */
export class NestingError extends JsonSyntaxError {}

// Python's json writes NaN and Infinity, so real archives hold them.
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them inside strings
const PLAIN_RUN = /[^"\\\u0000-\u001f]*/y;
const KEYWORDS = [
  ["true", true],
  ["false", false],
  ["null", null],
] as const;

class Parser {
  at = 0;
  private readonly deepest = limitOf("nesting");

  constructor(private readonly text: string) {}

  fail(expected: string): never {
    const found = this.text[this.at];
    const reason =
      found === undefined
        ? `the JSON ends early, where ${expected} should follow (is it truncated?)`
        : `expected ${expected} but found ${JSON.stringify(found)}`;
    throw new JsonSyntaxError(reason, this.text, this.at);
  }

  /** Skips white space and returns the next character, or "" at the end. */
  peek(): string {
    let code = this.text.charCodeAt(this.at);
    while (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) code = this.text.charCodeAt(++this.at);
    return this.text.charAt(this.at);
  }

  value(depth: number): Json {
    const next = this.peek();
    if (next === '"') return this.string();
    if (next !== "{" && next !== "[") return this.scalar();
    if (depth >= this.deepest) {
      throw new NestingError(`nested deeper than ${theLimit("nesting")}`, this.text, this.at);
    }
    this.at++;
    return next === "{" ? this.object(depth + 1) : this.array(depth + 1);
  }

  private take(char: string): boolean {
    if (this.peek() !== char) return false;
    this.at++;
    return true;
  }

  private object(depth: number): JsonObject {
    const object: JsonObject = {};
    if (this.take("}")) return object;
    let isPlain = true;
    do {
      if (this.peek() !== '"') this.fail("a quoted key");
      const key = this.string();
      if (!this.take(":")) this.fail('":"');
      // Only a digit can start a key that JavaScript would reorder.
      isPlain &&= key.charCodeAt(0) > 0x39 && key !== "__proto__";
      if (isPlain) object[key] = this.value(depth);
      else setMember(object, key, this.value(depth));
    } while (this.take(","));
    return this.take("}") ? object : this.fail('"," or "}"');
  }

  private array(depth: number): Json[] {
    const items: Json[] = [];
    if (this.take("]")) return items;
    do items.push(this.value(depth));
    while (this.take(","));
    return this.take("]") ? items : this.fail('"," or "]"');
  }

  private string(): string {
    const { text } = this;
    const start = this.at;
    PLAIN_RUN.lastIndex = start + 1;
    PLAIN_RUN.test(text);
    if (text[PLAIN_RUN.lastIndex] === '"') {
      this.at = PLAIN_RUN.lastIndex + 1;
      return text.slice(start + 1, this.at - 1);
    }
    let end = text.indexOf('"', PLAIN_RUN.lastIndex);
    while (end >= 0 && this.isEscaped(end)) end = text.indexOf('"', end + 1);
    if (end < 0) {
      this.at = text.length;
      this.fail("a closing quote");
    }
    this.at = end + 1;
    try {
      return JSON.parse(text.slice(start, this.at)) as string;
    } catch {
      throw new JsonSyntaxError("a string holds a bad escape or a raw control character", text, start);
    }
  }

  private isEscaped(quote: number): boolean {
    let before = quote - 1;
    while (this.text.charCodeAt(before) === 0x5c) before--;
    return (quote - before) % 2 === 0;
  }

  private scalar(): Json {
    NUMBER.lastIndex = this.at;
    if (NUMBER.test(this.text)) {
      const spelling = this.text.slice(this.at, NUMBER.lastIndex);
      this.at = NUMBER.lastIndex;
      const number = Number(spelling);
      return Number.isFinite(number) && String(number) === spelling ? number : new JsonNumber(spelling);
    }
    for (const [word, value] of KEYWORDS) {
      if (!this.text.startsWith(word, this.at)) continue;
      this.at += word.length;
      return value;
    }
    return this.fail("a value");
  }
}

/** Parses one JSON value losslessly, or throws a JsonSyntaxError. */
export function parseJson(text: string): Json {
  const parser = new Parser(text);
  const value = parser.value(0);
  return parser.peek() === "" ? value : parser.fail("the end");
}

/** The value of `text`, or undefined if it is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  if (!/^\s*[[{"\dtfnNI-]/.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof JsonSyntaxError) return undefined;
    throw error;
  }
}

/** Parses values that follow one another, such as pretty-printed records, giving the offset of each. */
export function* parseJsonSequence(text: string): Generator<{ value: Json; offset: number }> {
  const parser = new Parser(text);
  while (parser.peek() !== "") {
    const offset = parser.at;
    yield { value: parser.value(0), offset };
  }
}
