import { repetitionsOf } from "../../audit/results.js";
import type { CheckName } from "../../core/contract/checks/index.js";
import { judge } from "../../core/contract/judge.js";
import type { StoredAudit, StoredCase } from "../../core/store/stored-audit.js";
import { type Place, placesAgainstArchive, placesBetweenAttempts } from "./compare/places.js";
import { Diagnosis, type Leftover } from "./diagnosis.js";
import type { Explanation } from "./findings.js";
import { Inquiry, type Subject } from "./lab/inquiry.js";
import type { Lab } from "./lab/lab.js";

/** Such as an empty table that only one side has. */
const UNPLACED = {
  cause: "unexplained",
  grade: "resembles",
  detail: "No value differs that an experiment could follow.",
  remedy: "Look at the difference with samerun show.",
} as const;

export function* differingControls({ trace, attempts }: StoredCase, audit: StoredAudit, controls: string[]) {
  for (const control of controls) {
    const repetitions = repetitionsOf(attempts, control, audit.plan.repeat);
    const results = Object.entries(judge(trace, repetitions, []).checks);
    const checks = new Set(results.flatMap(([name, { outcome }]) => (outcome === "difference" ? [name] : [])));
    const [first, ...others] = repetitions.flat();
    if (first && checks.size > 0) yield { control, checks, attempts: [first, ...others] as Subject["attempts"] };
  }
}

function depthFor(places: Place[]): Subject["depth"] {
  if (places.some(({ graded }) => graded)) return "verdict";
  return places.some(({ site }) => site.check === "state" || site.check === "delta") ? "state" : "outputs";
}

const keyOf = ({ site }: Place) => JSON.stringify(site);

/** One explanation for each control under which the case differs. Its leftovers share their causes with it. */
export async function explainCase(lab: Lab, stored: StoredCase, controls: string[], budget: number) {
  const { trace } = stored;
  const spec = await lab.replayer.environments.specFor(trace);
  const trials: Subject["trials"] = new Map();
  const explained: { explanation: Explanation; leftovers: Leftover[] }[] = [];
  for (const { control, checks, attempts } of differingControls(stored, lab.audit, controls)) {
    const archived = placesAgainstArchive(trace, attempts, checks);
    const known = new Set(archived.map(keyOf));
    const unrepeatable = checks.has("repeatable") ? placesBetweenAttempts(trace, attempts) : [];
    const between = unrepeatable.filter((place) => !known.has(keyOf(place)));
    const depth = depthFor([...archived, ...between]);
    const inquiry = new Inquiry(lab, { trace, spec, attempts, depth, trials }, budget);
    const diagnoses = [new Diagnosis(inquiry, archived, true), new Diagnosis(inquiry, between, false)];
    for (const diagnosis of diagnoses) await diagnosis.run();
    const causes = diagnoses.flatMap(({ list }) => list.causes);
    if (causes.length === 0) causes.push({ ...UNPLACED, check: [...checks][0] as CheckName, downstream: [] });
    explained.push({
      explanation: { id: trace.id, source: trace.source, control, causes },
      leftovers: diagnoses.flatMap(({ leftovers }) => leftovers),
    });
  }
  return explained;
}
