import type { JsonText } from "../trace/json.js";
import type { Deltas, Tables } from "../trace/state.js";
import type { Settings, Verdict } from "../trace/trace.js";
import type { Conditions, Ending, Opened, StepResult, Usage } from "./protocol.js";
import type { Recovery } from "./tape.js";

export interface Snapshot {
  /** Absent if the environment shows no state. */
  tables?: Tables;
  deltas?: Deltas;
  explicitDeltas?: Deltas;
  rng?: string;
}

/** What one attempt observed. It holds no archived value and no judgement. */
export interface Evidence {
  conditions: Conditions;
  ending: Ending;
  /** Why it did not complete. */
  reason?: string;
  /** The reason is one that the user must mend. */
  setup?: boolean;
  /** What the constructor drew and read. Absent if it never finished. */
  start?: Usage & Pick<Opened, "importDraws">;
  /** One for each step reached; null for one that cannot be replayed. */
  steps: (StepResult | null)[];
  /** Taken wherever the archive has a state, and after the last step, always before the oracle. */
  snapshots: ({ after: number } & Snapshot)[];
  verdict?: Verdict;
  /** The oracle judged from the task alone, so its verdict does not depend on the steps that ran. */
  oracleApart?: boolean;
  /**
   * Another value of an assumed setting, the channels whose differences it removes, and the verdict under it. Older
   * stores name no channels, since only the graded ones were tried.
   */
  otherwise?: { key: string; value: Settings[string]; channels?: readonly string[]; verdict?: Verdict };
  decoded?: JsonText;
  /** Why there is no verdict or no decoding, although the attempt got that far. */
  unavailable?: { verdict?: string; decode?: string };
  /** Which of state, deltas and RNG were not the same after the oracle. Empty if that was checked and none changed. */
  oracleChanged?: string[];
  /** Every host that took part vouched that nothing used the global generators, so reseeding them changes nothing. */
  generatorsUntouched?: true;
  /** Under control R: what the search for the tape in `conditions` found. */
  recovery?: Recovery;
  /** Such as running without a sandbox. */
  deviations: string[];
  /** The name of the environment's spec, and a hash of its provenance. */
  runtime?: { name: string; hash: string };
  seconds: number;
}

/** Whether a step or the constructor read a clock or a source of randomness that the control left free. */
export function readFreeInput({ conditions }: Evidence, usage?: Usage | null): boolean {
  const pinned = { clock: conditions.clock, entropy: conditions.entropySeed, rng: conditions.seed };
  return (usage?.reads ?? []).some(({ source }) => pinned[source] === null);
}
