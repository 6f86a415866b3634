import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, InputError, messageOf, StoreError } from "../../support/errors.js";
import { CONTROLS, type Control } from "../control.js";
import type { Evidence } from "../environment/evidence.js";
import type { Limits, Runtime } from "../environment/spec.js";
import type { Trace } from "../trace/trace.js";
import type { Plan } from "./plan.js";
import { Records } from "./records.js";

export const STORE_FILE = "evidence.sqlite";
/** Lies beside the store from the start of a further audit until that one has listed its runs. */
const PENDING_FILE = "audit-pending";

/** An attempt that counts. Experiments are findings, and never among these. */
export interface StoredAttempt {
  control: string;
  repetition: number;
  /** Absent if its environment could not be had. */
  limits?: Limits;
  stopEarly?: boolean;
  evidence: Evidence;
  /** It was not made: it is the attempt under this other control, which gives the same. */
  derivedFrom?: string;
}

/** Says that a case needs no attempts under `control`, since those under `from` stand for them. */
export interface Derivation {
  control: string;
  from: string;
  why: string;
}

/** The attempts that stand for those under `control`. They are the same, but for whether they say that it reseeds. */
function derive(made: StoredAttempt[], from: string, { name, reseedEachStep, recovers }: Control): StoredAttempt[] {
  const restated = (evidence: Evidence) =>
    recovers ? evidence : { ...evidence, conditions: { ...evidence.conditions, reseedEachStep } };
  return made
    .filter((each) => each.control === from)
    .map((each) => ({ ...each, control: name, derivedFrom: from, evidence: restated(each.evidence) }));
}

export interface StoredCase {
  /** With the settings that it ran under, and only those assumptions that still held. */
  trace: Trace;
  /** Oldest first. */
  attempts: StoredAttempt[];
}

export interface Input {
  /** Absolute. */
  path: string;
  source: string;
  hash: string;
}

/** What reading the archives turned up besides cases. */
export interface Listing {
  cases: number;
  /** Cases left out by `--case`, `--only`, `--sample` or `--shard`. */
  unselected: number;
  /** Files that are no archives. */
  skippedFiles: number;
  unreadable: { source: string; message: string }[];
  warnings: { source: string; message: string }[];
  /** With the number of cases that gave each. */
  hints: { message: string; cases: number }[];
}

/** `DIR` or `DIR@N`. A folder whose own name ends like that wins. */
function parseReference(reference: string): { folder: string; number?: number } {
  const [, folder, number] = /^(.+)@(\d+)$/.exec(reference) ?? [];
  return folder && !existsSync(reference) ? { folder, number: Number(number) } : { folder: reference };
}

export function holdsAudits(reference: string): boolean {
  return existsSync(join(parseReference(reference).folder, STORE_FILE));
}

/** Call before a new audit reads anything. If it then fails, no gate takes the folder's previous audit for it. */
export function markAuditPending(folder: string): void {
  if (!existsSync(join(folder, STORE_FILE))) return;
  try {
    writeFileSync(join(folder, PENDING_FILE), "");
  } catch (error) {
    throw cannotWriteInto(folder, error);
  }
}

function cannotWriteInto(folder: string, error: unknown): Error {
  const Failure = codeOf(error) === "ENOSPC" ? StoreError : InputError;
  return new Failure(`cannot write into ${folder}: ${messageOf(error)}. Name another folder with --out.`);
}

function openRecords(folder: string, mode: "read" | "append"): Records {
  if (existsSync(join(folder, STORE_FILE))) return new Records(join(folder, STORE_FILE), mode);
  throw new InputError(`${folder} holds no audit (no ${STORE_FILE}). Name the --out folder of a samerun audit.`);
}

/** What has changed in the store of `DIR` or `DIR@N` since it was written. Works on one that no longer opens. */
export function storeDamage(reference: string): string[] {
  if (!holdsAudits(reference)) openRecords(reference, "read");
  try {
    const records = openRecords(parseReference(reference).folder, "read");
    const damage = records.damage();
    records.close();
    return damage;
  } catch (error) {
    return [messageOf(error)];
  }
}

/** One audit in a folder's store. Nothing in it is ever changed or removed. */
export class StoredAudit {
  private constructor(
    private readonly records: Records,
    readonly folder: string,
    readonly number: number,
    readonly plan: Plan,
  ) {}

  /** Starts a new audit. Until `freeze`, nobody else sees it. */
  static create(folder: string, plan: Plan): StoredAudit {
    try {
      // Evidence holds whatever the runs printed, tokens included.
      if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, ".gitignore"), "*\n");
      writeFileSync(join(folder, STORE_FILE), "", { flag: "a", mode: 0o600 });
    } catch (error) {
      throw cannotWriteInto(folder, error);
    }
    const records = new Records(join(folder, STORE_FILE), "create");
    return new StoredAudit(records, folder, records.appendFirst("plan", plan), plan);
  }

  /** `DIR` is the latest audit in that folder, and `DIR@N` an earlier one. */
  static open(reference: string, mode: "read" | "append" = "read"): StoredAudit {
    const { folder, number: wanted } = parseReference(reference);
    const records = openRecords(folder, mode);
    const numbers = records.auditsWith("listing");
    const number = wanted ?? numbers.at(-1) ?? 0;
    const [plan] = numbers.includes(number) ? records.read<Plan>(number, "plan") : [];
    if (plan) {
      const controls = [...plan.controls, ...records.read<Control>(number, "control")];
      return new StoredAudit(records, folder, number, { ...plan, controls });
    }
    records.close();
    throw new InputError(
      numbers.length > 0
        ? `${folder} has no audit ${number}; it has ${numbers.join(", ")}.`
        : `${folder} holds no audit that got as far as listing its runs. Run samerun audit again.`,
    );
  }

  /** As `open`, but `DIR` is refused if the audit that was last started there left nothing to judge. */
  static openForGate(reference: string): StoredAudit {
    const audit = StoredAudit.open(reference);
    const { folder, number } = audit;
    if (reference !== folder || !existsSync(join(folder, PENDING_FILE))) return audit;
    audit.close();
    throw new InputError(
      `the latest audit into ${folder} failed, or has not listed its runs yet. Audit again, or name the one before it as ${folder}@${number}.`,
    );
  }

  get listing(): Listing {
    const [listing] = this.read<Listing>("listing");
    if (!listing) throw new Error("the audit's list of cases is not frozen yet");
    return listing;
  }

  caseIds(): string[] {
    return this.records.keys(this.number, "case");
  }

  /** One at a time, in the order in which they were read. */
  *cases(): Generator<StoredCase> {
    for (const trace of this.traces()) yield { trace, attempts: this.attempts(trace.id) };
  }

  traces(): Generator<Trace> {
    return this.read("case");
  }

  case(id: string): StoredCase | undefined {
    const [trace] = this.read<Trace>("case", id);
    return trace && { trace, attempts: this.attempts(id) };
  }

  attempts(id: string): StoredAttempt[] {
    const made = [...this.read<StoredAttempt>("attempt", id)];
    const lacking = this.plan.controls.filter(({ name }) => made.every(({ control }) => control !== name));
    // A resumed audit may have changed its mind, and then the last word counts.
    const latest = new Map(this.derivations(id).map((derivation) => [derivation.control, derivation]));
    const derived = lacking.flatMap((control) => {
      const from = latest.get(control.name)?.from;
      return from === undefined ? [] : derive(made, from, control);
    });
    return [...made, ...derived];
  }

  /** Lists R among the plan's controls, and gives its name. */
  includeR(): string {
    this.plan.controls = [...this.plan.controls, CONTROLS.R];
    return CONTROLS.R.name;
  }

  derivations(id: string): Derivation[] {
    return [...this.read<Derivation>("derived", id)];
  }

  attemptCount(): number {
    return this.records.count(this.number, "attempt");
  }

  inputs(): Input[] {
    return [...this.read<Input>("input")];
  }

  /** Each once, with every source that was seen. */
  runtimes(): Runtime[] {
    return [...new Map([...this.read<Runtime>("runtime")].map((runtime) => [runtime.hash, runtime])).values()];
  }

  /** Records of other commands, such as `explain` and `probe`, oldest first. They never count towards a check. */
  findings<Finding>(kind: string, key?: string): Generator<Finding> {
    return this.read(`finding:${kind}`, key);
  }

  addFinding(kind: string, key: string, finding: unknown): void {
    this.records.append(this.number, `finding:${kind}`, key, finding);
  }

  addCase(trace: Trace): void {
    this.records.append(this.number, "case", trace.id, trace);
  }

  addInput(input: Input): void {
    this.records.append(this.number, "input", input.path, input);
  }

  /** Ends the list of cases. From here on, one without attempts is unknown. */
  freeze(listing: Listing): void {
    this.records.append(this.number, "listing", "", listing);
    this.records.flush();
    rmSync(join(this.folder, PENDING_FILE), { force: true });
  }

  addAttempt(id: string, attempt: StoredAttempt): void {
    if (attempt.evidence.recovery && !this.plan.controls.some(({ recovers }) => recovers)) {
      this.records.append(this.number, "control", "", CONTROLS.R);
      this.includeR();
    }
    this.records.append(this.number, "attempt", id, attempt);
  }

  addDerivation(id: string, derivation: Derivation): void {
    this.records.append(this.number, "derived", id, derivation);
  }

  addRuntime(runtime: Runtime): void {
    this.records.append(this.number, "runtime", runtime.hash, runtime);
  }

  flush(): void {
    this.records.flush();
  }

  close(): void {
    this.records.close();
  }

  private read<Value>(kind: string, key?: string): Generator<Value> {
    return this.records.read(this.number, kind, key);
  }
}
