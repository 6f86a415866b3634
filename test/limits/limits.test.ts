import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { type LimitName, limitOf, theLimit } from "../../src/support/input-limits.js";
import { projectRoot } from "../helpers/files.js";
import { expectRefusal, PAST_LIMITS } from "./past-limits.js";

describe("with a limit set low, input past it is refused by name", () => {
  it.for(PAST_LIMITS)("$limit: $what", (past, { skip }) => {
    skip(past.skip === true);
    const unit = theLimit(past.limit).includes("MiB") ? 2 ** 20 : 1;
    return expectRefusal(past, past.lowered * unit, ["--limit", `${past.limit}=${past.lowered}`]);
  });
});

it("tests every limit that the manual states, at the value that it states", () => {
  const manual = readFileSync(join(projectRoot, "docs/reference/limits.md"), "utf8");
  const stated = [...manual.matchAll(/^\| `(\w+)` \| ([\d,]+)( MiB)?/gm)];
  expect(new Set(stated.map(([, name]) => name))).toEqual(new Set(PAST_LIMITS.map(({ limit }) => limit)));
  for (const [, name, value, mib] of stated) {
    expect(limitOf(name as LimitName), name).toBe(Number(value.replaceAll(",", "")) * (mib ? 2 ** 20 : 1));
  }
});
