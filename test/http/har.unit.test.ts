import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { Credentials, MASK } from "../../src/core/http/credentials.js";
import { bodyOf, type Exchange, type Headers, type HttpRequest } from "../../src/core/http/exchange.js";
import { type Har, harText, readHar } from "../../src/core/http/har.js";
import { canonicalRequest, differingFields } from "../../src/core/http/request.js";
import { setLimit } from "../../src/support/input-limits.js";
import { tempFolder } from "../helpers/files.js";

const SEEDED = { seed: 22, numRuns: 25 };
const requestOf = (url: string, text = "", headers: Headers = []): HttpRequest => ({
  method: "POST",
  url: `https://api.test${url}`,
  headers,
  body: { text },
});
const exchangeOf = (request: HttpRequest, text = "", headers: Headers = []): Exchange => ({
  request,
  response: { status: 200, statusText: "OK", headers, body: { text } },
  started: "2030-01-01T00:00:00.000Z",
  milliseconds: 1,
});
const harOf = (...exchanges: Exchange[]): Har => ({
  runs: new Map([
    ["run", { calls: "hash", started: "2030-01-01T00:00:00.000Z", exchanges: new Map([[1, exchanges]]) }],
  ]),
  variables: [],
});
const read = (content: string | Uint8Array) => readHar(join(tempFolder({ "api.har": content }), "api.har"));

describe("a HAR file", () => {
  const har = harOf(exchangeOf(requestOf("/a?b=1", "sent"), "Zürich"));
  const text = harText(har);

  it("gives back any bytes that were written", () =>
    fc.assert(
      fc.asyncProperty(fc.oneof(fc.uint8Array(), fc.string({ unit: "binary" })), async (content) => {
        const exchange = exchangeOf({ ...requestOf("/"), body: bodyOf(Buffer.from(content)) });
        exchange.response.body = exchange.request.body;
        expect(await read(harText(harOf(exchange)))).toEqual(harOf(exchange));
      }),
      SEEDED,
    ));

  it("reads the same with a byte order mark, CRLF or gzip", async () => {
    for (const saved of [`\ufeff${text}`, text.replaceAll("\n", "\r\n"), gzipSync(text)])
      expect(await read(saved)).toEqual(har);
  });

  it.each([
    [text.slice(0, 300), "it is not whole JSON"],
    ["", "it is not whole JSON"],
    ['{"log": {"version": "1.2", "entries": []}}', "samerun did not record it"],
    [text.replace('"status": 200', '"status": "OK"'), "log.entries[0].response.status"],
    [text.replace('"status": 200', '"status": 0'), "entry 1 has no response"],
    [text.replace('"pageref": "run"', '"pageref": "other"'), "entry 1 belongs to no page"],
    [text.replace('"text": "Zürich"', '"text": "Zürich", "encoding": "base64"'), "not base64"],
    [text.replace('"version": 1,', '"version": 2,'), "upgrade samerun"],
  ])("is refused by name when it is damaged (%#)", async (content, cause) => {
    const message = expect.stringMatching(/^--http .*api\.har: /);
    await expect(read(content)).rejects.toMatchObject({ name: "InputError", message });
    await expect(read(content)).rejects.toThrow(cause);
  });

  it("is neither read nor written past the limit", async () => {
    const large = harOf(exchangeOf(requestOf("/"), "x".repeat(2 ** 20)));
    const written = harText(large);
    setLimit("document", 1);
    onTestFinished(() => void setLimit("document", 128));
    await expect(read(written)).rejects.toThrow("--limit document=N");
    expect(() => harText(large)).toThrow("--limit document=N");
  });
});

describe("credentials", () => {
  const places: ((secret: string) => Exchange)[] = [
    (secret) => exchangeOf(requestOf("/", "", [["Authorization", `Bearer ${secret}`]]), `you are ${secret}`),
    (secret) => exchangeOf(requestOf("/", "", [["Authorization", `Basic ${btoa(`ada:${secret}`)}`]]), secret),
    (secret) => exchangeOf(requestOf("/", "", [["X-Shop-Key", secret]])),
    (secret) => exchangeOf(requestOf("/", "", [["Cookie", `theme=dark; sid=${secret}`]])),
    (secret) => exchangeOf(requestOf(`/?q=1&key=${secret}`)),
    (secret) => exchangeOf(requestOf("/", `grant_type=client&client_secret=${secret}`)),
    (secret) => exchangeOf(requestOf("/", `{"user": {"password": "${secret}"}}`)),
    (secret) =>
      exchangeOf(requestOf("/", `--b\r\nContent-Disposition: form-data; name="apiKey"\r\n\r\n${secret}\r\n--b--`)),
    (secret) => exchangeOf(requestOf(`/sessions/${secret}`), `{"token":"${secret}"}`),
    (secret) => exchangeOf(requestOf("/"), `<SessionToken>${secret}</SessionToken>`),
    (secret) => exchangeOf(requestOf("/"), `{"id": "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.${secret}"}`),
    (secret) => exchangeOf(requestOf("/"), "", [["Set-Cookie", `sid=${secret}; HttpOnly`]]),
    (secret) => exchangeOf(requestOf("/"), "", [["Location", `https://app.test/#access_token=${secret}`]]),
  ];
  const secrets = fc.stringMatching(/^[A-Za-z0-9]{20,40}$/);

  it("never reach the file, and a request with another one still finds its answer", () =>
    fc.assert(
      fc.property(secrets, secrets, (secret, other) => {
        for (const place of places) {
          const [masked] = new Credentials().maskAll([place(secret)]);
          expect(harText(harOf(masked))).not.toContain(secret);
          const again = new Credentials().maskRequest(place(other).request);
          expect([...differingFields(canonicalRequest(masked.request), canonicalRequest(again))]).toEqual([]);
        }
      }),
      SEEDED,
    ));

  it("are not seen in data that a tool must get right", () => {
    const body =
      '{"token": "ETH", "key": "invoices/2030/january.pdf", "next_page_token": "0123456789abcdefgh", "max_tokens": 5}';
    const exchange = exchangeOf(
      requestOf("/?code=DE&author=0123456789abcdefgh", body, [["Idempotency-Key", "0123456789abcdefgh"]]),
      body,
    );
    expect(new Credentials().maskAll([exchange])).toEqual([exchange]);
  });
});

describe("two requests", () => {
  const differences = (one: HttpRequest, other: HttpRequest) => [
    ...differingFields(canonicalRequest(one), canonicalRequest(other)),
  ];
  const form = (boundary: string, value: string) =>
    requestOf("/", `--${boundary}\r\n\r\n${value}\r\n--${boundary}--`, [
      ["Content-Type", `multipart/form-data; boundary=${boundary}`],
    ]);

  it("are the same whatever the client, the order of fields or a form's boundary", () => {
    const [one, other] = [
      requestOf("/?a=1&b=%20", '{"a":1,"b":2}'),
      requestOf("/?b=+&a=1", '{"b": 2, "a": 1}', [["User-Agent", "new"]]),
    ];
    expect(differences(one, other)).toEqual([]);
    expect(differences(form("one", "5"), form("other", "5"))).toEqual([]);
  });

  it("differ in a value, a header, a missing credential or the path around a masked one", () => {
    expect(differences(form("one", "5"), form("other", "6"))).toEqual(["body"]);
    expect(differences(requestOf("/?a=1&a=2"), requestOf("/?a=2&a=1"))).toEqual(["query/a/0", "query/a/1"]);
    expect(differences(requestOf("/", "", [["Authorization", MASK]]), requestOf("/"))).toEqual(["headers"]);
    expect(differences(requestOf(`/bot${MASK}/send`), requestOf("/bot1/other/send"))).toEqual(["url"]);
  });
});
