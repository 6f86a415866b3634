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
    this.rungs = contracts.flatMap((contract) =>
      controls.map((control) => ({ contract, control, match: 0, difference: 0, unknown: 0 })),
    );
  }

  add(byControl: Record<string, Pick<Judgement, "contracts">>): void {
    for (const rung of this.rungs) rung[byControl[rung.control]?.contracts[rung.contract]?.outcome ?? "unknown"]++;
  }
}
