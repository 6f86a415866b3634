import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { briefDiff } from "../../src/report/text/brief-diff.js";
import { Redactor } from "../../src/report/text/redactor.js";
import { wordDiff } from "../../src/report/text/word-diff.js";

const plainText = (spans: { text: string }[]) => spans.map(({ text }) => text).join("");

const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ.c2lnbmF0dXJlLW9uZQ";
const marks = (spans) => spans.filter(({ style }) => style === "removed" || style === "added").map(({ text }) => text);

describe("masking", () => {
  it.each([
    [`got ${JWT}.`, "got ‹token 1›."],
    [`"line\\n${JWT}"`, '"line\\n‹token 1›"'],
    ['{"password": "a \\" b", "user": "ann"}', '{"password": "‹password 1›", "user": "ann"}'],
    ["{'new_password': 'x'}", "{'new_password': '‹password 1›'}"],
    ['"{\\"access_token\\": \\"abcdefghij\\"}"', '"{\\"access_token\\": \\"‹token 1›\\"}"'],
    ["login(password='hunter')", "login(password='‹password 1›')"],
    ["Password: hunter\nname: ann", "Password: ‹password 1›\nname: ann"],
    ["set my password to 'hunter'", "set my password to '‹password 1›'"],
    ["/a?api_key=abc123abc123&page=2", "/a?api_key=‹token 1›&page=2"],
    ["Authorization: Bearer abcdefghijklmnop", "Authorization: Bearer ‹token 1›"],
    ["postgres://ann:hunter@db/shop", "postgres://ann:‹password 1›@db/shop"],
    [`key sk-${"a1".repeat(12)} ok`, "key ‹token 1› ok"],
    ...["sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "AIza", "hf_", "npm_"].map((start) => [
      start + "a".repeat(32),
      "‹token 1›",
    ]),
    [`AKIA${"A".repeat(16)}`, "‹token 1›"],
    ["-----BEGIN PRIVATE KEY-----\nabc\n-----END", "‹token 1›-----END"],
  ])("hides the secret in %s", (text, masked) => {
    expect(new Redactor().text(text)).toBe(masked);
    expect(new Redactor({ showSecrets: true }).text(text)).toBe(text);
  });

  it.each([
    '{"max_tokens": 12345678}',
    "Invalid token: expired",
    '"password": null',
    "the password is wrong",
    "task-abcdefghijklmnopqrstu",
  ])("leaves %s alone", (text) => expect(new Redactor().text(text)).toBe(text));

  it("leaves variables in code alone", () => {
    expect(new Redactor().text("login(password=mine)", { code: true })).toBe("login(password=mine)");
  });

  it("keeps equal secrets equal, and different ones different", () => {
    const redactor = new Redactor();
    expect(redactor.text(`${JWT} ${JWT}x ${JWT}`)).toBe("‹token 1› ‹token 2› ‹token 1›");
    expect(redactor.value(`"${JWT}"`, "access_token")).toBe("‹token 1›");
  });

  it("hides a password that stands bare, if the case names it elsewhere", () => {
    expect(new Redactor({}, { texts: () => ['{"password":"hunter22"}'] }).text("hunter22\n")).toBe("‹password 1›\n");
  });

  it("copes with long runs of what begins a secret", () => {
    for (const start of [
      "eyJ",
      "-eyJaaaaaaa",
      "password",
      'token:\\"',
      "://a:",
      "password\\",
      "-----BEGIN PRIVATE KEY-----",
    ]) {
      expect(new Redactor().text(`${start.repeat(30_000)} end`)).toMatch(/ end$|›$/);
    }
  });
});

describe("a word diff", () => {
  it("marks whole words, and only those that differ", () => {
    expect(wordDiff("paid 250 to ann at noon", "paid 251 to ann at dusk").map(marks)).toEqual([
      ["250", "noon"],
      ["251", "dusk"],
    ]);
  });

  it.each([
    ["2024-05-15T10:11:12.5+02:00", "2024-05-16T10:11:13.5+02:00", "time"],
    ["2024-05-15 10:11:12", "2024-06-15 10:41:12", "time"],
    ["Wed, 15 May 2024 10:11:12", "Thu, 16 May 2024 10:11:12", "time"],
    ["datetime.datetime(2024, 5, 15, 10, 11)", "datetime.datetime(2025, 5, 15, 10, 12)", "time"],
    ["9:30", "9:45", "time"],
    ["3f2b8c1e-9d4a-4e6b-8a7c-0123456789ab", "3f2b8c1e-0000-4e6b-b111-0123456789ab", "id"],
    ["ORD-7f3a", "ORD-91c2", "id"],
    ["12.50", "12.75", "number"],
    ["open", "closed", "word"],
    ["open", "404", undefined],
  ])("marks %s as one word", (left, right, look) => {
    const texts = [left, right].map((word) => `{"well-known": "${word}", "n": 1}`);
    expect(wordDiff(texts[0], texts[1]).map(marks)).toEqual([[left], [right]]);
    expect(briefDiff(texts[0], texts[1]).look).toBe(look);
  });

  it.each([
    ["a, b", "b, a", "order"],
    ["a b", "a\nb", "spacing"],
    ["a.", "a. More.", "added"],
    ["a. More.", "a.", "missing"],
  ])("says how %j and %j differ", (left, right, look) => expect(briefDiff(left, right).look).toBe(look));

  it("marks nothing in an excerpt but what changed, wherever the texts are cut", () => {
    const words = (letter: string) =>
      fc.nat(60).map((length) => Array.from({ length }, (_, at) => `${letter.repeat(1 + (at % 7))}${at} `).join(""));
    fc.assert(
      fc.property(words("s"), words("l"), words("r"), words("m"), words("e"), (start, left, right, middle, end) => {
        const brief = briefDiff(`${start}${left}${middle}L ${end}`, `${start}${right}${middle}R ${end}`);
        expect(wordDiff(brief.left, brief.right).flatMap(marks).join("")).not.toMatch(/[se]/);
      }),
      { numRuns: 200, seed: 1 },
    );
    const [left, right] = ["", "\n  "].map((gap) => `${"start ".repeat(30)}${gap}${"and so on ".repeat(30)}!${gap}`);
    const brief = briefDiff(left, right);
    expect(wordDiff(brief.left, brief.right).flatMap(marks).join("").trim()).toBe("");
  });

  it("holds each text whole, with the same unmarked part and no broken character", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "😀", "😁", "x".repeat(49)) });
    fc.assert(
      fc.property(text, text, text, text, (start, left, right, end) => {
        const texts = [start + left + end, start + right + end];
        const sides = wordDiff(texts[0], texts[1]);
        expect(sides.map(plainText)).toEqual(texts);
        const [same, twin] = sides.map((spans) => plainText(spans.filter(({ style }) => !style)));
        expect(same).toBe(twin);
        expect(sides.flat().every((span) => span.text.isWellFormed())).toBe(true);
      }),
      { numRuns: 500 },
    );
  });

  it("shows a huge text around its difference, and accounts for every character left out", () => {
    const [left, right] = ["old", "new"].map(
      (word) => `${"before ".repeat(200_000)}${word}${" after".repeat(200_000)}`,
    );
    const [spans] = wordDiff(left, right, 400);
    expect(marks(spans)).toEqual(["old"]);
    expect(plainText(spans).length).toBeLessThan(400);
    const lengths = spans.map(({ text, style }) => (style === "gap" ? Number(text.replace(/\D/g, "")) : text.length));
    expect(lengths.reduce((sum, length) => sum + length)).toBe(left.length);
    expect(briefDiff(left, right).right).toMatch(/^….*before new after.*…$/);
  });

  it.each([4000, 300_000])("gives up on words between unrelated texts of %i of them", (words) => {
    const [left, right] = ["a", "b"].map((letter) => Array.from({ length: words }, (_, at) => letter + at).join(" "));
    const [spans] = wordDiff(left, right, 1000);
    expect(spans.map(({ style }) => style)).toEqual(["removed", "gap"]);
  });
});
