/** What report.html holds for its script. The script imports these types, and nothing else from outside its folder. */
import type { Outcome } from "../../core/contract/outcome.js";

export interface ListedCase {
  id: string;
  family: string;
  steps: number;
  /** An index into `PageData.outcomes`, since most cases have the same. */
  outcomes: number;
  /** An index into `PageData.memberships`. */
  membership: number;
  /** Its first differences, or else why it is unknown. */
  remark?: string;
  causes?: string[];
  /** Its page is this item of this `<script id="details-N">`, a list of HTML texts. */
  details: [chunk: number, item: number];
}

export interface PageData {
  controls: string[];
  /** The headline first. */
  contracts: string[];
  /** By contract and then by control, in the order of those lists. */
  outcomes: Outcome[][][];
  /** The names of the groups of runs that the page counts. */
  selections: string[];
  /** Each holds the indices of the selections to which some cases belong. */
  memberships: number[][];
  cases: ListedCase[];
}
