import type { CheckResult } from "../../core/contract/outcome.js";
import type { StoredCase } from "../../core/store/stored-audit.js";
import type { Trace } from "../../core/trace/trace.js";
import { sha256 } from "../../support/hash.js";
import { findSecrets, type Secret, secretKindOf } from "../../support/secrets.js";
import { plural } from "../../support/text.js";

/** How much of an archive's text a report may show. Comparisons never see any of this. */
export interface Disclosure {
  /** Hashes and counts only. */
  redact?: boolean;
  showSecrets?: boolean;
  /** Show the text of traces that may not be published. */
  showRestricted?: boolean;
}

interface Subject {
  restricted?: boolean;
  /** A secret that is recognised in one of these texts is then masked everywhere, even where it has no label. */
  texts?: () => Iterable<string>;
  /** Names a secret, in place of its number. */
  nameOf?: (secret: string) => string;
}

const MOST_LEARNED = 100;
/** Masking a short or ordinary word wherever it occurs would wreck a text, and give the word away. */
const DISTINCTIVE = /^(?=.{6,200}$)(?=.*\d|.*\w[-!@#$%^&*+]\w)/;

const hashed = (text: string) => `‹sha256:${sha256(text).slice(0, 12)}›`;

/**
 * Masks the secrets in one case's text, or hashes all of it. Give it whole texts: a cut token is not recognised.
 * Secrets are numbered, so that two which differ still look different, and nothing can be guessed from a hash.
 */
export class Redactor {
  /** Hashes and counts replace all of the case's text. */
  readonly hidesText: boolean;
  private readonly numbers = new Map<string, number>();
  private learned?: Map<string, Secret["kind"]>;

  constructor(
    private readonly disclosure: Disclosure = {},
    private readonly subject: Subject = {},
  ) {
    this.hidesText = Boolean(disclosure.redact || (subject.restricted && !disclosure.showRestricted));
  }

  /** What a run said, did or held. */
  text(text: string, options: { code?: boolean } = {}): string {
    if (!this.hidesText) return this.masked(text, options);
    return text && `${hashed(text)} (${plural(text.length, "character")})`;
  }

  /** The JSON or text found under `key`, which may mark all of it as a secret. */
  value(text: string, key = ""): string {
    const kind = this.hidesText || this.disclosure.showSecrets ? undefined : secretKindOf(key);
    if (!kind || /^(null|true|false|passed|failed|""|)$/.test(text)) return this.text(text);
    return this.placeholder(kind, text.replace(/^"(.*)"$/s, "$1"));
  }

  /** A path or a message, which may quote the run. */
  quote(text: string): string {
    return this.hidesText ? hashed(text) : this.masked(text);
  }

  /** The name of a tool or a table, or a reader's remark: not the run's own text, so that only `redact` hides it. */
  label(text: string): string {
    return this.disclosure.redact ? hashed(text) : this.masked(text, { learned: false });
  }

  private masked(text: string, { code = false, learned = true } = {}): string {
    if (this.disclosure.showSecrets) return text;
    const secrets = [...findSecrets(text, { code }), ...(learned ? this.findLearned(text) : [])];
    let result = "";
    let done = 0;
    for (const { start, end, kind } of secrets.sort(
      (left, right) => left.start - right.start || right.end - left.end,
    )) {
      if (end <= done) continue;
      result += text.slice(done, start) + this.placeholder(kind, text.slice(start, end));
      done = end;
    }
    return result + text.slice(done);
  }

  private *findLearned(text: string): Generator<Secret> {
    this.learned ??= this.learn();
    for (const [secret, kind] of this.learned) {
      for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
        yield { start, end: start + secret.length, kind };
      }
    }
  }

  private learn(): Map<string, Secret["kind"]> {
    const learned = new Map<string, Secret["kind"]>();
    for (const text of new Set(this.subject.texts?.())) {
      for (const { start, end, kind } of findSecrets(text)) {
        const secret = text.slice(start, end);
        if (DISTINCTIVE.test(secret) && learned.size < MOST_LEARNED) learned.set(secret, kind);
      }
    }
    return learned;
  }

  private placeholder(kind: Secret["kind"], secret: string): string {
    if (this.subject.nameOf) return `‹${kind} ${this.subject.nameOf(secret)}›`;
    const number = this.numbers.get(secret) ?? this.numbers.size + 1;
    this.numbers.set(secret, number);
    return `‹${kind} ${number}›`;
  }
}

/** The texts of a log in which a secret may be recognised. */
export function* textsOfTrace({ steps, archived }: Trace): Generator<string> {
  for (const { action, output } of steps) {
    yield action.kind === "call" ? action.arguments : action.code;
    if ("text" in output) yield output.text;
  }
  // A password that a cell printed with no label can still be recognised by its field name in a request.
  yield* archived.requests ?? [];
}

export function redactorFor({ trace, attempts }: StoredCase, disclosure: Disclosure): Redactor {
  function* texts() {
    yield* textsOfTrace(trace);
    for (const { evidence } of attempts) for (const step of evidence.steps) if (step) yield step.output;
  }
  return new Redactor(disclosure, { restricted: trace.restricted, texts });
}

/** A reason from the replay may quote the run's text. A reason from an archive's reader never does. */
export function redactedReason(
  { kind, reason }: Extract<CheckResult, { outcome: "unknown" }>,
  redactor: Redactor,
): string {
  return kind === "not archived" || kind === "not run" ? redactor.label(reason) : redactor.quote(reason);
}
