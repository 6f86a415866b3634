/** Masks credentials in requests and replies. Everything around them keeps its bytes, since a tool may print it. */
import { replaceShapedTokens } from "../../support/secrets.js";
import type { Body, Exchange, Headers, HttpRequest, HttpResponse } from "./exchange.js";

/** Stands for a credential. It needs no escaping in a URL, a header, JSON or XML. */
export const MASK = "samerun-masked";

const SURE =
  /(?:pass(?:word|wd|phrase)|secret|authorization|credentials?|assertion|signature|hmac|(?:api|app|access|secret|private|subscription|auth|license|functions)key|(?:api|access|refresh|auth|session|security|bearer|private|csrf|xsrf)token|^idtoken|^codeverifier|^pwd)$/;
/** Fields of these names often hold plain data, such as a currency. Only a long value counts as a credential. */
const LIKELY = /(?:token|jwt|sessionid)$|^(?:auth|sig)$/;
const LIKELY_IN_QUERY = /^(?:key|appid|code)$/;
/** Tokens that grant nothing. A wrong one is a bug that the comparison must see. */
const HARMLESS = /page|paging|next|prev|continu|cursor|sync|idempoten|request|clienttoken/;
const LONG = 16;

const plain = (name: string) => name.toLowerCase().replace(/[^a-z]/g, "");

function isCredential(name: string, value: string, inQuery: boolean): boolean {
  const word = plain(name);
  if (SURE.test(word)) return true;
  const isLikely = LIKELY.test(word) || (inQuery && LIKELY_IN_QUERY.test(word));
  return isLikely && value.length >= LONG && !HARMLESS.test(word);
}

/** For a header or an environment variable, whose name is evidence enough. */
export function namesCredential(name: string): boolean {
  const word = plain(name);
  return SURE.test(word) || (/(?:token|key|auth|jwt|sessionid|webhook(?:url)?)$/.test(word) && !HARMLESS.test(word));
}

/** A named value in JSON, in a query or form, in XML and in a multipart form. Groups: its start, its name, the value. */
const IN_JSON = /("([\w.-]{1,64})"\s{0,8}:\s{0,8}")([^"\\]*(?:\\.[^"\\]*){0,500})(?=")/g;
const IN_QUERY = /((?:^|[?&#;])([\w.%[\]-]{1,64})=)([^&#?\s"'<>\\]*)/g;
const IN_XML = /(<([\w:.-]{1,64})>)([^<]+)(?=<\/)/g;
const IN_PART = /(; name="([^"\r\n]{1,64})"\r\n\r\n)([^\r]*)(?=\r\n--)/g;
const PASSWORD_IN_URL = /(:\/\/[^\s/:@"]{0,200}:)[^\s/@"']{1,200}(?=@)/g;
const JWT_CLAIMS = /^eyJ[\w-]+\.[\w-]+\./;

/** Remembers each credential that it meets, and masks it wherever else it shows, as in a path or an echo. */
export class Credentials {
  private readonly known = new Set<string>();

  constructor(values: Iterable<string> = []) {
    for (const value of values) this.remember(value);
  }

  /** Masks twice, since a credential may show before the place that tells what it is. */
  maskAll(exchanges: Exchange[]): Exchange[] {
    const masked = ({ request, response, ...rest }: Exchange) => ({
      ...rest,
      request: this.maskRequest(request),
      ...(response && { response: this.maskResponse(response) }),
    });
    return exchanges.map(masked).map(masked);
  }

  maskText(text: string): string {
    return this.text(text);
  }

  maskRequest(request: HttpRequest): HttpRequest {
    const headers = this.headers(request.headers);
    const body = changeBody(request.body, (text) => this.text(text));
    // The server's name stays, even where a whole address is the secret, as a webhook's is.
    const [, origin = "", rest = ""] = /^([^/]*\/\/[^/?]*)(.*)$/s.exec(request.url) ?? [];
    return { ...request, headers, body, url: origin + this.text(rest) };
  }

  private maskResponse(response: HttpResponse): HttpResponse {
    // A pattern could match by chance inside an image or an archive, and damage it.
    const body = changeBody(response.body, (text) =>
      response.body.base64 ? this.echoes(text) : this.text(text, { keepClaims: true }),
    );
    const chunks = body.text === response.body.text ? response.chunks : undefined;
    return { ...response, headers: this.headers(response.headers), body, chunks };
  }

  /** A short or plain word is masked only in its own field, or `password` would vanish from every text. */
  private remember(value: string): void {
    const secret = /^https?:\/\/[^/]+\/(.+)/.exec(value)?.[1] ?? value;
    const isDistinct = secret.length >= LONG || (secret.length >= 8 && /\d/.test(secret) && /\D/.test(secret));
    if (isDistinct && !secret.includes(MASK))
      this.known.add(secret).add(encodeURIComponent(Buffer.from(secret).toString()));
  }

  /** In a reply, a signed token keeps its claims, which tools read. Without its signature it opens nothing. */
  private hide(value: string, keepClaims = false): string {
    const claims = JWT_CLAIMS.exec(value)?.[0] ?? "";
    this.remember(value.slice(claims.length));
    return keepClaims ? claims + MASK : MASK;
  }

  private headers(headers: Headers): Headers {
    return headers.map(([name, value]) => [name, this.header(name.toLowerCase(), value)]);
  }

  private header(name: string, value: string): string {
    if (name === "cookie" || name === "set-cookie") {
      const pairs = name === "cookie" ? /((?:^|;)[^=;]*=)([^;]*)/g : /^([^=;]*=)([^;]+)/;
      return value.replace(pairs, (_, start: string, secret: string) => {
        // A short cookie is more often a preference, or a customer's number that replies show too.
        if (secret.length >= LONG) this.remember(secret);
        return start + MASK;
      });
    }
    if (!namesCredential(name)) return this.text(value);
    const [, scheme, secret = value] =
      (name.endsWith("authorization") && /^(Bearer|Basic|Token)\b ?(.*)/i.exec(value)) || [];
    if (scheme?.toLowerCase() === "basic") {
      const [user = "", ...password] = Buffer.from(secret, "base64").toString().split(":");
      this.remember(password.join(":") || user);
    }
    this.hide(secret);
    return scheme ? `${scheme} ${MASK}` : MASK;
  }

  private text(text: string, { keepClaims = false } = {}): string {
    const hide = (value: string) => this.hide(value, keepClaims);
    let masked = text;
    for (const pattern of [IN_JSON, IN_QUERY, IN_XML, IN_PART]) {
      const inQuery = pattern === IN_QUERY;
      masked = masked.replace(pattern, (whole, start: string, name: string, value: string) =>
        (value || inQuery) && isCredential(name, value, inQuery) ? start + hide(value) : whole,
      );
    }
    return this.echoes(replaceShapedTokens(masked.replace(PASSWORD_IN_URL, `$1${MASK}`), hide));
  }

  private echoes(text: string): string {
    const present = [...this.known].filter((secret) => text.includes(secret));
    const longestFirst = present.sort((one, other) => other.length - one.length);
    return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }
}

function changeBody(body: Body, change: (text: string) => string): Body {
  if (!body.base64) return { text: change(body.text) };
  const changed = change(Buffer.from(body.text, "base64").toString("latin1"));
  return { text: Buffer.from(changed, "latin1").toString("base64"), base64: true };
}
