import { describe, it } from "vitest";
import { limitOf } from "../../src/support/input-limits.js";
import { expectRefusal, PAST_LIMITS } from "../limits/past-limits.js";

describe("input past a default limit is refused within seconds and 1 GB", () => {
  it.each(PAST_LIMITS)("$limit: $what", (past) => expectRefusal(past, limitOf(past.limit)));
});
