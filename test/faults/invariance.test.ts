import { describe, it } from "vitest";
import { hasPython } from "../helpers/machine.js";
import { expectPinned, MACHINES } from "./invariance.js";

describe("under H, the machine's locale and time zone do not reach", () => {
  it("a JavaScript environment", () => expectPinned("calendar.mjs", MACHINES[0]));
  it.skipIf(!hasPython)("a Python environment (needs Python)", () => expectPinned("calendar_tools.py", MACHINES[1]));
});
