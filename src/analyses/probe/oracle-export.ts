/** Runs the oracle in process, and compares the change streams exported before and after it with the archive's. */
import { z } from "zod";
import { own } from "../../core/contract/compare.js";
import { differingNames, differingTables } from "../../core/contract/compare-observations.js";
import type { Control } from "../../core/control.js";
import type { Snapshot } from "../../core/environment/evidence.js";
import type { Session } from "../../core/environment/session.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { Deltas } from "../../core/trace/state.js";
import type { Agreement, Equality, ExportAttempt, ExportCase } from "./result.js";
import { invoke, missOf, requireFaithful, type Subject, Unfit, whenRestored } from "./subject.js";

const streams = z.record(z.string(), z.string());

async function exported(session: Session, from: "bound" | "retained"): Promise<Deltas> {
  const parsed = streams.safeParse(tryParseJson(await invoke(session, "export", { from })));
  if (!parsed.success) throw new Unfit('invoke("export") must give the text of each change stream, by database');
  return parsed.data;
}

/** Runs the oracle and exports the change streams in both ways. The archived streams never reach the session. */
async function acrossOracle(session: Session) {
  const before = await session.snapshot();
  await invoke(session, "oracle");
  const naive = await exported(session, "bound");
  const retained = await exported(session, "retained");
  return { before, naive, retained, after: await session.snapshot() };
}

function agreement(expected: Deltas, seen: Deltas | undefined): Agreement {
  if (!seen) return "unknown";
  return differingNames("delta", { deltas: expected }, { deltas: seen }).length === 0 ? "match" : "difference";
}

function sameTrackers(before: Snapshot, after: Snapshot): Equality {
  const [one, other] = [before, after].map((snapshot) => snapshot.explicitDeltas ?? snapshot.deltas);
  if (!one || !other) return "unknown";
  return agreement(one, other) === "match" ? "equal" : "different";
}

function sameRows({ tables: before }: Snapshot, { tables: after }: Snapshot): Equality {
  if (!before || !after) return "unknown";
  return differingTables(before, after).length === 0 ? "equal" : "different";
}

async function attempt(subject: Subject, control: Control, repetition: number, archived: Deltas) {
  const { before, naive, retained, after } = await whenRestored(
    subject,
    control,
    repetition,
    async (session, evidence) => {
      requireFaithful(subject, evidence, control.name);
      return acrossOracle(session);
    },
  );
  return {
    repetition,
    before: agreement(archived, before.deltas),
    naive: agreement(archived, naive),
    retained: agreement(archived, retained),
    rows: sameRows(before, after),
    trackers: sameTrackers(before, after),
    affected: Object.keys({ ...archived, ...naive }).filter(
      (name) => (own(naive, name) ?? "") !== (own(archived, name) ?? ""),
    ),
  };
}

const UNSEEN = {
  before: "unknown",
  naive: "unknown",
  retained: "unknown",
  rows: "unknown",
  trackers: "unknown",
} as const;

/** One result for each control. Throws Unfit if a first attempt shows that the probe does not apply. */
export async function runExports(subject: Subject): Promise<ExportCase[]> {
  const { trace, repeat } = subject;
  const archived = trace.archived.deltas;
  if (!archived || trace.archived.absent?.delta) throw new Unfit("the archive lacks change streams to compare with");
  const cases: ExportCase[] = [];
  for (const control of subject.controls) {
    const attempts: ExportAttempt[] = [];
    for (let repetition = 1; repetition <= repeat; repetition++) {
      const outcome = await attempt(subject, control, repetition, archived).catch(missOf);
      if (!("missing" in outcome)) attempts.push(outcome);
      else if (outcome.unfit && repetition === 1) throw new Unfit(outcome.missing);
      else attempts.push({ repetition, missing: outcome.missing, ...UNSEEN, affected: [] });
    }
    const observed = attempts.filter((each) => each.missing === undefined).length;
    cases.push({ id: trace.id, control: control.name, observed, attempted: repeat, attempts });
  }
  return cases;
}
