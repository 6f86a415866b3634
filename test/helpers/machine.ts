import { findBubblewrap } from "../../src/replay/sandbox.js";
import { findProgram } from "../../src/support/programs.js";

export const hasPython = findProgram("python3") !== undefined;
export const hasSandbox = "path" in findBubblewrap();

/** Lets a test's own environment run on a machine without bubblewrap. */
export const sandboxFlags = hasSandbox ? [] : ["--no-sandbox"];
