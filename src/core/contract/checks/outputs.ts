import type { Evidence } from "../../environment/evidence.js";
import type { Trace } from "../../trace/trace.js";
import { judgeOutputs } from "../judge.js";
import type { Masking } from "../masks.js";

/** The result of each step in turn, for one attempt. */
export const stepResults = (trace: Trace, evidence: Evidence, _masking: Masking) => judgeOutputs(trace, [[evidence]]);
