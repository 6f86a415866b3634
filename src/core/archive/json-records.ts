import { InputError } from "../../support/errors.js";
import { isJsonObject, type Json } from "../trace/json.js";
import { JsonSyntaxError, parseJson, parseJsonSequence, tryParseJson } from "../trace/parse-json.js";
import { NOT_UTF8, readLines, readText, UNDECODABLE } from "./text-stream.js";

export interface BrokenRecord {
  /** The message, which starts with the line and column. */
  error: string;
  line: number;
  /** Outside JSON Lines there is no telling where the next value starts, so the rest of the file is not read. */
  losesRest?: boolean;
}

/** One top-level JSON value and the line on which it starts. */
export type JsonRecord = { value: Json; line: number } | BrokenRecord;

const LINES_TO_SNIFF = 5;

function syntaxRecord(error: unknown, linesBefore: number): BrokenRecord {
  if (!(error instanceof JsonSyntaxError)) throw error;
  const line = linesBefore + error.place.line;
  return { line, error: `line ${line}, column ${error.place.column}: ${error.reason}` };
}

/** JSON Lines have a whole value on their first line or, if that one is broken, a whole object on one soon after. */
async function isLineByLine(path: string): Promise<boolean> {
  let seen = 0;
  for await (const line of readLines(path)) {
    const text = line.trim();
    if (!text) continue;
    if (seen === 0 && (text === "{" || text.startsWith("["))) return text.endsWith("]");
    if (seen === 0 && line.startsWith("{") && text.endsWith("}")) return true;
    if (line.startsWith("{") && isJsonObject(tryParseJson(text))) return true;
    if (++seen === LINES_TO_SNIFF) break;
  }
  return false;
}

async function* lineRecords(path: string): AsyncGenerator<JsonRecord> {
  let line = 0;
  for await (const text of readLines(path)) {
    line++;
    if (!text.trim()) continue;
    if (text.includes(UNDECODABLE)) {
      yield { line, error: `line ${line}: ${NOT_UTF8}` };
      continue;
    }
    let record: JsonRecord;
    try {
      // Files joined with cat keep each one's byte order mark.
      record = { line, value: parseJson(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text) };
    } catch (error) {
      record = syntaxRecord(error, line - 1);
    }
    yield record;
  }
}

function* documentRecords(text: string): Generator<JsonRecord> {
  let line = 1;
  let newline = text.indexOf("\n");
  try {
    for (const { value, offset } of parseJsonSequence(text)) {
      for (; newline >= 0 && newline < offset; newline = text.indexOf("\n", newline + 1)) line++;
      yield { value, line };
    }
  } catch (error) {
    yield { ...syntaxRecord(error, 0), losesRest: true };
  }
}

/** The top-level values of a file: JSON Lines (streamed), one document, or several pretty-printed ones. */
export async function* readJsonRecords(path: string): AsyncGenerator<JsonRecord> {
  if (await isLineByLine(path)) yield* lineRecords(path);
  else yield* documentRecords(await readText(path));
}

/** The single value of a settings, contract, control or probe file. Errors name the file. */
export async function readJsonFile(path: string): Promise<Json> {
  try {
    const text = await readText(path);
    if (!text.trim()) throw new InputError("the file is empty");
    return parseJson(text);
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`${path}: ${error.message}`);
    throw new InputError(`${path}: ${syntaxRecord(error, 0).error}`);
  }
}
