/** The input and output files of a batch, of OpenAI's or Anthropic's, whose lines pair by `custom_id` in any order. */
import { type Json, memberOf, stringAt } from "../../../plugin.js";
import { ListsByKey } from "../runs.js";
import { type Exchange, exchangeOf } from "./bodies.js";

interface Half {
  exchange: Exchange;
  place: string;
}

export class Batches {
  private readonly requests = new ListsByKey<Half>();
  private readonly responses = new ListsByKey<Half>();

  /** False if the row is no line of a batch. */
  add(row: Json, place: string): boolean {
    const id = stringAt(row, "custom_id");
    const request = memberOf(row, "body") ?? memberOf(row, "params");
    const response = memberOf(row, "result", "message") ?? memberOf(row, "result") ?? memberOf(row, "response");
    if (id === undefined || (request === undefined) === (response === undefined)) return false;
    const exchange = exchangeOf(request === undefined ? { response: response ?? null } : { request });
    if (request !== undefined && !exchange.history) return false;
    (request === undefined ? this.responses : this.requests).add(id, { exchange, place });
    return true;
  }

  /** Each request with its response. Where several batches use one id, their order pairs them. */
  *exchanges(): Generator<Half & { id: string }> {
    for (const id of new Set([...this.requests.keys(), ...this.responses.keys()])) {
      const [requests, responses] = [this.requests.get(id) ?? [], this.responses.get(id) ?? []];
      for (const [index, { exchange, place }] of (requests.length < responses.length
        ? responses
        : requests
      ).entries()) {
        const { request, history } = requests[index]?.exchange ?? exchange;
        const { response, reply } = responses[index]?.exchange ?? exchange;
        yield { id, place, exchange: { request, history, response, reply } };
      }
    }
  }
}
