/** Counts who is admitted: by contract and control, by pair of controls, by family and by stratum. */

import { compareText } from "../../support/text.js";
import type { Judgement } from "./judge.js";
import type { Outcome } from "./outcome.js";

export type Counts = Record<Outcome, number>;

export interface Rung extends Counts {
  contract: string;
  control: string;
}

/** Counts every contract by every control, one case at a time. */
export class Ladder {
  readonly rungs: Rung[];

  constructor(contracts: readonly string[], controls: readonly string[]) {
    this.rungs = contracts.flatMap((contract) => controls.map((control) => ({ contract, control, ...noCounts() })));
  }

  add(byControl: Record<string, Pick<Judgement, "contracts">>): void {
    for (const rung of this.rungs) rung[byControl[rung.control]?.contracts[rung.contract]?.outcome ?? "unknown"]++;
  }
}

export interface CensusCase extends Measures {
  family: string;
  /** Under one contract, by control. */
  outcomes: Record<string, Outcome>;
}

/** Each is absent where the archive cannot say. */
export interface Measures {
  steps?: number;
  apps?: number;
  /** By the name of a tool. */
  calls?: ReadonlyMap<string, number>;
}

export interface Group {
  name: string;
  cases: number;
  /** By control. */
  counts: Record<string, Counts>;
}

/** The least and the greatest value, over leaving out each family in turn. Absent with only one family. */
export type Range = [number, number] | undefined;

export interface CrossTable {
  controls: [string, string];
  /** By the outcome under the first control, then under the second. */
  cells: Record<Outcome, Counts>;
  both: number;
  onlyFirst: number;
  onlySecond: number;
  neither: number;
  /** The share admitted under the second, less that under the first. */
  gap: number;
  gapRange: Range;
}

export interface AdmissionRate {
  control: string;
  /** The share of cases admitted. */
  rate: number;
  rateRange: Range;
  /** The mean of the families' own rates. */
  macroAverage: number;
  /** Families with a case admitted. */
  admittedFamilies: number;
}

export interface Census {
  /** The first control against each of the others. */
  crossTables: CrossTable[];
  admission: AdmissionRate[];
  families: Group[];
  strata: { name: string; groups: Group[] }[];
}

/** The least value of each band. */
const BANDS = { steps: [0, 1, 5, 10, 20], apps: [0, 1, 2], calls: [0, 1, 2] };

export const noCounts = (): Counts => ({ match: 0, difference: 0, unknown: 0 });
const outcomeOf = (each: CensusCase, control: string) => each.outcomes[control] ?? "unknown";
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const admitted = (control: string) => (group: Group) => group.counts[control]?.match ?? 0;

function groupsOf(cases: readonly CensusCase[], controls: readonly string[], nameOf: (each: CensusCase) => string) {
  const groups = new Map<string, Group>();
  for (const each of cases) {
    const name = nameOf(each);
    const group = groups.get(name) ?? {
      name,
      cases: 0,
      counts: Object.fromEntries(controls.map((control) => [control, noCounts()])),
    };
    groups.set(name, group);
    group.cases++;
    for (const [control, counts] of Object.entries(group.counts)) counts[outcomeOf(each, control)]++;
  }
  return groups;
}

/** What `count` comes to for each case, over all families and without each one. */
function perCase(families: Group[], count: (family: Group) => number): { value: number; range: Range } {
  const [total, cases] = [sum(families.map(count)), sum(families.map((family) => family.cases))];
  const without = families.map((family) => (total - count(family)) / (cases - family.cases)).sort((a, b) => a - b);
  return {
    value: total / (cases || 1),
    range: families.length > 1 ? [without[0] ?? 0, without.at(-1) ?? 0] : undefined,
  };
}

function crossTable(cases: readonly CensusCase[], families: Group[], first: string, second: string): CrossTable {
  const cells = { match: noCounts(), difference: noCounts(), unknown: noCounts() };
  for (const each of cases) cells[outcomeOf(each, first)][outcomeOf(each, second)]++;
  const both = cells.match.match;
  const onlyFirst = cells.match.difference + cells.match.unknown;
  const onlySecond = cells.difference.match + cells.unknown.match;
  const neither = cases.length - both - onlyFirst - onlySecond;
  const { value, range } = perCase(families, (family) => admitted(second)(family) - admitted(first)(family));
  return { controls: [first, second], cells, both, onlyFirst, onlySecond, neither, gap: value, gapRange: range };
}

function admissionRate(families: Group[], control: string): AdmissionRate {
  const count = admitted(control);
  const { value, range } = perCase(families, count);
  return {
    control,
    rate: value,
    rateRange: range,
    macroAverage: sum(families.map((family) => count(family) / family.cases)) / (families.length || 1),
    admittedFamilies: families.filter(count).length,
  };
}

function bandNames(least: number[]): string[] {
  return least.map((from, index) => {
    const next = least[index + 1];
    return next === undefined ? `${from} or more` : next === from + 1 ? `${from}` : `${from} to ${next - 1}`;
  });
}

const CALLS_OF = "calls of ";
const NOT_KNOWN = "not known";

/** The bands of a stratum, and a case's value in it. */
function scaleOf(stratum: string, { steps, apps, calls }: Measures = {}): [least: number[], value?: number] {
  if (stratum.startsWith(CALLS_OF)) return [BANDS.calls, calls?.get(stratum.slice(CALLS_OF.length))];
  return stratum === "steps" ? [BANDS.steps, steps] : [BANDS.apps, apps];
}

/** The name of the group in which a stratum counts a case. */
export function bandOf(stratum: string, measures: Measures): string {
  const [least, value = -1] = scaleOf(stratum, measures);
  return bandNames(least)[least.findLastIndex((from) => from <= value)] ?? NOT_KNOWN;
}

/** `tools` name the tools whose calls make a stratum each. A stratum that no case can be placed in is left out. */
export function census(cases: readonly CensusCase[], controls: readonly string[], tools: string[] = []): Census {
  const byFamily = groupsOf(cases, controls, ({ family }) => family);
  const families = [...byFamily.values()].sort((left, right) => compareText(left.name, right.name));

  function stratum(name: string) {
    const names = bandNames(scaleOf(name)[0]);
    const groups = groupsOf(cases, controls, (each) => bandOf(name, each));
    if (!names.some((band) => groups.has(band))) return [];
    return [{ name, groups: [...names, NOT_KNOWN].flatMap((band) => groups.get(band) ?? []) }];
  }

  const [first = "", ...others] = controls;
  return {
    crossTables: others.map((second) => crossTable(cases, families, first, second)),
    admission: controls.map((control) => admissionRate(families, control)),
    families,
    strata: ["steps", "apps used", ...tools.map((tool) => CALLS_OF + tool)].flatMap(stratum),
  };
}
