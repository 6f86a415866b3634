/** The library. Whatever is exported here keeps working in every later release, so it stays small. */

export { Branch, type BranchOptions, type Fidelity, type Grade, type Passed } from "./analyses/probe/branch.js";
export type { CheckName } from "./core/contract/checks.js";
export type { Outcome } from "./core/contract/outcome.js";
export { Censored } from "./core/environment/session.js";
export { type AuditOptions, type AuditResult, audit, type JudgeOptions, readAudit } from "./library/audit.js";
export { type CheckOptions, check } from "./library/check.js";
export { Recorder, type RecorderOptions, type RunDeclaration } from "./record/recorder.js";
export type { Recording } from "./record/recording.js";
export type { CheckResult } from "./report/formats/gate-data.js";
export { BindingGuard, type GuardOptions, type ProvenanceRecord } from "./studies/binding/guard.js";
export type { SlotArguments } from "./studies/binding/slots.js";
export { InputError } from "./support/errors.js";
