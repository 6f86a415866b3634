/** Answers a tool's requests from a recording. The recorded requests stay here, and only choose the answer. */
import { setTimeout as sleep } from "node:timers/promises";
import type { StepResult } from "../../core/environment/protocol.js";
import type { Credentials } from "../../core/http/credentials.js";
import { bytesOf, connectionTo, type Exchange, type Failure, headerOf } from "../../core/http/exchange.js";
import { canonicalRequest, differingFields } from "../../core/http/request.js";
import { type JsonObject, stringifyJson } from "../../core/trace/json.js";
import { compressed } from "./compression.js";
import { type Address, breakOff, type Call, type Line, type Outlet, sendHead } from "./outlet.js";

/** Lets the tool read each piece of a stream on its own. */
const BETWEEN_CHUNKS_MS = 2;

interface Recorded {
  exchange: Exchange;
  canonical: JsonObject;
  used: boolean;
}

/** What a step asked for. */
export interface Played {
  requests: NonNullable<StepResult["requests"]>;
  /** The first request that the recording lacks, such as `POST https://example.com/refunds`. */
  unanswered?: string;
  /** It left out a recorded request that may have changed something on the server. */
  skippedWrite: boolean;
  /** It was given a failure that the real network would word in its own way. */
  reworded: boolean;
}

const isWrite = ({ request }: Exchange) => !["GET", "HEAD", "OPTIONS", "CONNECT"].includes(request.method);
const recordedOf = (exchange: Exchange) => ({ exchange, canonical: canonicalRequest(exchange.request), used: false });

function serverOf({ request }: Exchange): string {
  const { protocol, hostname, port } = new URL(request.url);
  return `tcp://${hostname}:${port || (protocol === "https:" ? 443 : 80)}`.toLowerCase();
}

function nearestOf(candidates: Recorded[], made: JsonObject): Recorded | undefined {
  const distances = candidates.map(({ canonical }) => [...differingFields(canonical, made)].length);
  return candidates[distances.indexOf(distances.reduce((least, each) => Math.min(least, each), Number.MAX_VALUE))];
}

async function send({ response, failure, abandoned }: Exchange, { request, reply }: Call): Promise<void> {
  if (response) {
    const { headers, bytes } = compressed(response.headers, bytesOf(response.body));
    // Masking and compression change a body's length.
    const isWhole = !failure && !abandoned && request.method !== "HEAD" && response.status !== 304;
    const length = isWhole ? String(bytes.length) : headerOf(headers, "content-length");
    const sized = headers.map(([name, value]): [string, string] => [
      name,
      /^content-length$/i.test(name) ? (length ?? value) : value,
    ]);
    sendHead(reply, { ...response, headers: sized });
    let at = 0;
    for (const size of response.chunks?.slice(0, -1) ?? []) {
      reply.write(bytes.subarray(at, at + size));
      at += size;
      await sleep(BETWEEN_CHUNKS_MS);
    }
    reply.write(bytes.subarray(at));
    reply.flushHeaders();
  }
  if (failure) breakOff(reply);
  else if (!abandoned) reply.end();
}

export class Playback implements Outlet {
  private recorded: Recorded[] = [];
  private spare: Recorded[] = [];
  private made: { canonical: JsonObject; answer?: Recorded }[] = [];

  constructor(public credentials: Credentials) {}

  /** Each of `exchanges` answers one request. The `spare` ones answer any number, which are not reported. */
  begin(exchanges: Exchange[], spare: Exchange[] = []): void {
    [this.recorded, this.spare, this.made] = [exchanges.map(recordedOf), spare.map(recordedOf), []];
  }

  get expectsMore(): boolean {
    return this.recorded.some(({ used }) => !used) && this.made.every(({ answer }) => answer);
  }

  /** The requests since `begin`. Where their order does not count, each stands in the place of the nearest recorded one. */
  played(): Played {
    const { recorded, made } = this;
    const unmade = recorded.filter(({ used }) => !used);
    const skippedWrite = unmade.some(({ exchange }) => isWrite(exchange));
    const placed = made.map(({ canonical, answer }) => {
      const twin = answer ?? nearestOf(unmade, canonical);
      if (twin && !answer) unmade.splice(unmade.indexOf(twin), 1);
      const request = stringifyJson(answer?.canonical ?? canonical);
      return {
        place: twin ? recorded.indexOf(twin) : recorded.length,
        request,
        ...(answer ? { status: answer.exchange.response?.status } : { unanswered: true }),
      };
    });
    const exchanges = recorded.map(({ exchange }) => exchange);
    const orderCounts = exchanges.some(isWrite) && !exchanges.some(({ concurrent }) => concurrent);
    if (!orderCounts) placed.sort((one, other) => one.place - other.place);
    const missing = made.find(({ answer }) => !answer)?.canonical;
    return {
      requests: placed.map(({ place, ...request }) => request),
      unanswered: missing && `${missing.method} ${missing.url}`,
      skippedWrite,
      reworded: made.some(({ answer }) => ["tls", "reply"].includes(answer?.exchange.failure?.stage ?? "")),
    };
  }

  async lookup(address: Address): Promise<Failure | undefined> {
    return this.failureAt(["lookup"], address);
  }

  async connect(address: Address): Promise<Failure | Line> {
    const secure = async () => this.failureAt(["tls"], address);
    return this.failureAt(["lookup", "connect"], address) ?? { secure, serve: (call) => this.serve(call), close() {} };
  }

  /** A connection fails if that is what happened next with this server. */
  private failureAt(stages: Failure["stage"][], { host, port }: Address): Failure | undefined {
    const server = connectionTo(host, port).url.toLowerCase();
    const isThere = ({ exchange }: Recorded) => serverOf(exchange) === server;
    const next = this.recorded.find((each) => !each.used && isThere(each)) ?? this.spare.find(isThere);
    const failure = next?.exchange.failure;
    if (!next || !failure || !stages.includes(failure.stage)) return undefined;
    this.use(next);
    return failure;
  }

  private use(answer: Recorded): void {
    answer.used = true;
    if (!this.spare.includes(answer)) this.made.push({ canonical: answer.canonical, answer });
  }

  private async serve(call: Call): Promise<void> {
    const canonical = canonicalRequest(this.credentials.maskRequest(call.request));
    const fits = (each: Recorded) => differingFields(each.canonical, canonical).next().done;
    const answer = [...this.recorded, ...this.spare].find((each) => !each.used && fits(each)) ?? this.spare.find(fits);
    if (answer) {
      this.use(answer);
      return send(answer.exchange, call);
    }
    this.made.push({ canonical });
    breakOff(call.reply);
  }
}
