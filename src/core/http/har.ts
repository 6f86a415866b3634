/** Reads and writes HAR 1.2. Each run is a page. What is ours has a name that starts with `_`, as HAR asks. */
import { statSync } from "node:fs";
import { z } from "zod";
import { InputError, messageOf } from "../../support/errors.js";
import { checkLimit, limitOf, theLimit } from "../../support/input-limits.js";
import { packageVersion } from "../../support/package.js";
import { compareText } from "../../support/text.js";
import { formatVersion, validate } from "../../support/validate.js";
import { readText } from "../archive/text-stream.js";
import { type Body, bytesOf, type Exchange, type Headers, headerOf, STAGES } from "./exchange.js";

const VERSION = 1;
const REMEDY = "Restore it, or delete it and record again with --record-http --allow-network.";

export interface RecordedRun {
  /** A hash of the run's calls. */
  calls: string;
  started: string;
  /** The step at which the recording was cut short, from 1, and why. */
  cut?: { step: number; reason: string };
  /** The exchanges of the environment's import, of its constructor, and then of each step, by number. */
  exchanges: Map<"import" | number, Exchange[]>;
}

export interface Har {
  runs: Map<string, RecordedRun>;
  /** The names of the variables that held credentials while it was recorded. */
  variables: string[];
}

const flag = z.literal(true).optional();
const headers = z
  .array(z.object({ name: z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), value: z.string().regex(/^[\t -~\x80-\xff]*$/) }))
  .transform((list): Headers => list.map(({ name, value }) => [name, value]));
const encoding = z.literal("base64").optional();

const entry = z.object({
  pageref: z.string(),
  startedDateTime: z.string(),
  time: z.number(),
  request: z.object({
    method: z.string(),
    url: z.string().refine(URL.canParse, "not a URL"),
    headers,
    postData: z.object({ text: z.string(), _encoding: encoding }).optional(),
  }),
  response: z.object({
    status: z.int().refine((status) => status === 0 || (status >= 200 && status <= 999), "not a final HTTP status"),
    statusText: z.string().regex(/^[\t -~\x80-\xff]*$/),
    headers,
    content: z
      .object({ text: z.string(), encoding, _chunks: z.array(z.int().positive()).optional() })
      .refine((content) => !content.encoding || !/[^A-Za-z\d+/=]/.test(content.text), "its text is not base64"),
  }),
  _step: z.union([z.int().min(0), z.literal("import")]),
  _failure: z.object({ stage: z.enum(STAGES), code: z.string(), message: z.string() }).optional(),
  _abandoned: flag,
  _concurrent: flag,
  _aside: flag,
});

const page = z.object({
  id: z.string(),
  startedDateTime: z.string(),
  _calls: z.string(),
  _cut: z.object({ step: z.int().positive(), reason: z.string() }).optional(),
});

const ours = z.object({ log: z.object({ _samerun: z.object({}) }) });
const file = z.object({
  log: z.object({
    _samerun: z.object({ version: formatVersion(VERSION), variables: z.array(z.string()) }),
    pages: z.array(page),
    entries: z.array(entry),
  }),
});

const bodyFrom = (text: string, encoded?: "base64"): Body => (encoded ? { text, base64: true } : { text });

function exchangeOf({ request: { postData, ...request }, response, ...own }: z.output<typeof entry>): Exchange {
  const { content, ...head } = response;
  const body = bodyFrom(content.text, content.encoding);
  return {
    request: { ...request, body: bodyFrom(postData?.text ?? "", postData?._encoding) },
    response: head.status === 0 ? undefined : { ...head, body, chunks: content._chunks },
    failure: own._failure,
    abandoned: own._abandoned,
    concurrent: own._concurrent,
    aside: own._aside,
    started: own.startedDateTime,
    milliseconds: own.time,
  };
}

function parseHar(text: string): Har {
  const value: unknown = JSON.parse(text);
  if (!ours.safeParse(value).success) throw new InputError("samerun did not record it, so it names no runs");
  const { log } = validate(file, value, "it is damaged");
  const runs = new Map<string, RecordedRun>();
  for (const { id, startedDateTime: started, _calls: calls, _cut: cut } of log.pages) {
    runs.set(id, { calls, started, cut, exchanges: new Map() });
  }
  for (const [index, each] of log.entries.entries()) {
    const exchanges = runs.get(each.pageref)?.exchanges;
    if (!exchanges) throw new InputError(`it is damaged: entry ${index + 1} belongs to no page`);
    if (each.response.status === 0 && !each._failure && !each._abandoned) {
      throw new InputError(`it is damaged: entry ${index + 1} has no response`);
    }
    exchanges.get(each._step)?.push(exchangeOf(each)) ?? exchanges.set(each._step, [exchangeOf(each)]);
  }
  return { runs, variables: log._samerun.variables };
}

/** Rejects with an InputError. */
export async function readHar(path: string): Promise<Har> {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined)
    throw new InputError(`--http ${path}: there is no such file. Record it with --record-http --allow-network.`);
  checkLimit("document", size, `--http ${path}: it is over`);
  try {
    return parseHar(await readText(path));
  } catch (error) {
    if (!(error instanceof InputError || error instanceof SyntaxError)) throw error;
    const cause = error instanceof SyntaxError ? `it is not whole JSON (${messageOf(error)})` : error.message;
    throw new InputError(`--http ${path}: ${cause.replace(/\.$/, "")}. ${REMEDY}`);
  }
}

const named = (pairs: Iterable<[string, string]>) => [...pairs].map(([name, value]) => ({ name, value }));

function entryOf(pageref: string, step: "import" | number, exchange: Exchange): z.input<typeof entry> & object {
  const { request, response, milliseconds } = exchange;
  const { status = 0, statusText = "", headers = [], body = bodyFrom(""), chunks } = response ?? {};
  const common = { httpVersion: "HTTP/1.1", cookies: [], headersSize: -1, bodySize: -1 };
  const described = (of: Headers, { text }: Body) => ({ mimeType: headerOf(of, "content-type") ?? "", text });
  const postData = {
    ...described(request.headers, request.body),
    _encoding: request.body.base64 && ("base64" as const),
  };
  const content = {
    size: bytesOf(body).length,
    ...described(headers, body),
    encoding: body.base64 && ("base64" as const),
    _chunks: chunks,
  };
  const queryString = named(new URL(request.url).searchParams);
  const sent = { method: request.method, url: request.url, headers: named(request.headers), queryString };
  const received = { status, statusText, headers: named(headers), redirectURL: headerOf(headers, "location") ?? "" };
  return {
    pageref,
    _step: step,
    startedDateTime: exchange.started,
    time: milliseconds,
    request: { ...sent, ...common, postData: request.body.text ? postData : undefined },
    response: { ...received, ...common, content },
    ...{ cache: {}, timings: { send: 0, wait: milliseconds, receive: 0 } },
    _failure: exchange.failure,
    _abandoned: exchange.abandoned,
    _concurrent: exchange.concurrent,
    _aside: exchange.aside,
  };
}

/** The file's text, with its runs sorted. Throws an InputError if it would be too large to read again. */
export function harText({ runs, variables }: Har): string {
  const sorted = [...runs].sort(([one], [other]) => compareText(one, other));
  const pages = sorted.map(([id, { started, calls, cut }]) => ({
    id,
    title: id,
    startedDateTime: started,
    pageTimings: {},
    _calls: calls,
    _cut: cut,
  }));
  const entries = sorted.flatMap(([id, run]) =>
    [...run.exchanges].flatMap(([step, exchanges]) => exchanges.map((exchange) => entryOf(id, step, exchange))),
  );
  const size = entries.reduce((sum, each) => sum + JSON.stringify(each, null, 2).length, 0);
  const creator = { name: "samerun", version: packageVersion() };
  const log = { version: "1.2", creator, _samerun: { version: VERSION, variables }, pages, entries };
  const text = size > limitOf("document") ? undefined : `${JSON.stringify({ log }, null, 2)}\n`;
  if (text !== undefined && Buffer.byteLength(text) <= limitOf("document")) return text;
  throw new InputError(`the recorded exchanges are over ${theLimit("document")}. Or record fewer runs, with --case.`);
}
