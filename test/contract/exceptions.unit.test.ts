import { describe, expect, it } from "vitest";
import { reduceExceptions } from "../../src/core/contract/exceptions.js";

const HEADER = "Traceback (most recent call last):";
const FRAME = '  File "shop.py", line 12, in pay';
const PYDANTIC = "    For further information visit https://errors.pydantic.dev/2.7/v/missing";
const SQLALCHEMY = "(Background on this error at: https://sqlalche.me/e/20/gkpj)";

describe("an exception's type and message", () => {
  it.each([
    `${HEADER}\n${FRAME}\n    pay()\nError: no`,
    `Execution failed. Traceback:\n${FRAME}\nError: no`,
    "Error: no\n    at Shop.pay (file:///shop.js:12:34)\n    at pay (native)\n    at new Promise (<anonymous>)",
    "Error: no\n    at pay (shop.js:12)",
    "Error: no\n    at file:///shop.js:12:34\n    at async shop.js:12",
    "Error: no. Did you mean: 'now'?",
    "Error: no Did you mean 'now'?",
    "Error: no. Did you forget to import 'os'?",
    `Error: no\n${PYDANTIC}`,
    `Error: no\n${SQLALCHEMY}`,
  ])("are all that is left of %j", (text) => {
    expect(reduceExceptions(text)).toBe("Error: no");
  });

  it.each([
    `See the ${HEADER}`,
    `${HEADER} is what it said`,
    `${FRAME}\n    pay()`,
    `Found:\n${FRAME}`,
    "No Error here\n    at pay (shop.js:12:34)",
    "Error: no\nLook    at pay (shop.js:12:34)",
    "Error: no\n    at pay (shop.js:12:34) and elsewhere",
    "Error: no\n    at shop.js:twelve",
    "Error: no. Did you mean: 'now'? Then say so.",
    `Error: no\nAlso:${PYDANTIC}`,
    `Error: no\n${PYDANTIC} or ask`,
  ])("cannot be told from the rest of %j, which stays whole", (text) => {
    expect(reduceExceptions(text)).toBe(text);
  });

  it("keep a line after the header that only mentions a frame", () => {
    expect(reduceExceptions(`${HEADER}\nKeyError: in${FRAME}`)).toBe(`KeyError: in${FRAME}`);
  });

  it("keep a long line that only starts like a frame", () => {
    const text = `Error: no\n    at ${"f (".repeat(300_000)}`;
    expect(reduceExceptions(text)).toBe(text);
  });
});
