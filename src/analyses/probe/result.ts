/** What a probe found. Plain data, stored as a finding and printed by `probe --json`. */

export const ASPECTS = ["arguments", "rng", "statuses", "output", "rows"] as const;
export type Aspect = (typeof ASPECTS)[number];
export type Equality = "equal" | "different" | "unknown";
export type Aspects = Record<Aspect, Equality>;

/** How one table differs. The counts are of rows, or of paths in a table that is a single value. */
export interface TableChange {
  table: string;
  inserted: number;
  deleted: number;
  changed: number;
  /** The first few, as text: `+ row`, `- row` and `~ key column: before -> after`. */
  lines: string[];
}

/** What the continuation did on one side. */
export interface SideRecord {
  outputs: string[];
  statuses?: number[];
  changes: TableChange[];
}

/** One paired repetition of one arm. It has `missing` or `sides`. */
export interface Pair {
  repetition: number;
  aspects: Aspects;
  missing?: string;
  /** Statuses or output differ, or the continuation changed the rows in different ways. */
  diverges?: boolean;
  sides?: [SideRecord, SideRecord];
  /** From the first side's rows after the continuation to the second's. */
  rowDiff?: TableChange[];
}

export interface ArmResult {
  name: string;
  observed: number;
  attempted: number;
  /** Different if any observed pair is, and equal only if some pair was observed and all of those are. */
  aspects: Aspects;
  /** Whether any pair does. Absent if none was observed. */
  diverges?: boolean;
  pairs: Pair[];
}

interface CaseName {
  id: string;
  /** Its text is withheld from reports and from JSON unless asked for. */
  restricted?: boolean;
}

export interface ContinuationCase extends CaseName {
  sides: [string, string];
  arms: ArmResult[];
}

export type Agreement = "match" | "difference" | "unknown";

/** One attempt's three exports against the archive, and whether the oracle left rows and trackers alone. */
export interface ExportAttempt {
  repetition: number;
  missing?: string;
  before: Agreement;
  naive: Agreement;
  retained: Agreement;
  rows: Equality;
  trackers: Equality;
  /** The databases whose naive export differs. */
  affected: string[];
}

export interface ExportCase extends CaseName {
  control: string;
  observed: number;
  attempted: number;
  attempts: ExportAttempt[];
}

/** The shortest continuation found that ends with a tool and tells a case's two sides apart. */
export interface Discovery extends ContinuationCase {
  tool: string;
  continuation: string[];
  rowsOnly: boolean;
  /** A probe file that repeats it. */
  file: string;
}

interface Common {
  version: 1;
  probe: string;
  description: string;
  /** What the result does and does not show. */
  scope: string;
  /** Cases that did not qualify, or that the probe does not fit. */
  leftOut: { id: string; reason: string }[];
}

export interface ContinuationResult extends Common {
  kind: "continuation";
  cases: ContinuationCase[];
}

export interface ExportResult extends Common {
  kind: "export";
  cases: ExportCase[];
}

export interface SearchResult extends Common {
  kind: "search";
  /** In actions, each of which runs on both sides. */
  budget: { seed: number; actions: number; spent: number };
  pairs: { admitted: number; continued: number };
  found: Discovery[];
  /** Tools with no such continuation within the budget, which does not make the sides equal. */
  notFound: { tool: string; tried: number }[];
}

export type ProbeResult = ContinuationResult | ExportResult | SearchResult;
